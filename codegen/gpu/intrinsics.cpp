#include "codegen/gpu/intrinsics.hpp"

#include <algorithm>
#include <array>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

constexpr std::array<std::string_view, 9> names{"(barrier)",      "(exchange)",   "(fetch)",
                                                "(wide load)",    "(wide store)", "(record)",
                                                "(warp product)", "(tally)",      "(outboxes)"};

} // namespace

Node intrinsic(Intrinsic kind, Expr value, Block body, const Location& where) {
  const std::string name(names.at(static_cast<std::size_t>(kind)));
  return {Let{name, std::move(value), std::move(body)}, where};
}

std::optional<Intrinsic> intrinsic_of(const Node& node) {
  const auto* let = node.as<Let>();
  const auto* found = let == nullptr ? names.end() : std::ranges::find(names, let->name);
  if (found == names.end()) {
    return std::nullopt;
  }
  return static_cast<Intrinsic>(found - names.begin());
}

Node barrier(const Expr& leave) {
  return intrinsic(Intrinsic::Barrier, cast(Type::Int64, leave), {}, {});
}

} // namespace weir::codegen::gpu
