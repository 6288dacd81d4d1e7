#include "codegen/passes/marks.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

void add_prefetch(const Expr& element, const Container& container, Block& out) {
  const auto add = [&](const Expr& part) {
    out.nodes.emplace_back(assignment(memlet(std::string(prefetch_sink), part.type(), {}), part),
                           element.location());
  };
  add(is_complex(element.type()) ? apply(Op::Real, {element}) : element);
  if (is_complex(element.type()) && container.layout.complex != ComplexLayout::Interleaved) {
    add(apply(Op::Imag, {element}));
  }
}

Block as_rare(Block branch, Names& names) {
  branch.locals.push_back({.name = names.fresh(std::string(rare_prefix)), .type = Type::Bool});
  return branch;
}

bool is_rare(const Block& branch) {
  return std::ranges::any_of(
      branch.locals, [](const Container& local) { return local.name.starts_with(rare_prefix); });
}

} // namespace weir::codegen
