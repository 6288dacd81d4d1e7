#include "codegen/passes/rare.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// No program can have a name that starts so.
constexpr std::string_view mark = "(rare)";

} // namespace

Block as_rare(Block branch, Names& names) {
  branch.locals.push_back({.name = names.fresh(std::string(mark)), .type = Type::Bool});
  return branch;
}

bool is_rare(const Block& branch) {
  return std::ranges::any_of(branch.locals,
                             [](const Container& local) { return local.name.starts_with(mark); });
}

} // namespace weir::codegen
