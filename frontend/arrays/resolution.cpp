#include "frontend/arrays/resolution.hpp"

#include "frontend/graph/updates.hpp"

namespace weir::frontend {
namespace {

/// Rewrites a choice between the operands of a comparison, and `and` and `or`, as one operation.
Expr canonical(const Expr& formula) {
  if (formula.op() != Op::Select || (formula[0].op() != Op::Lt && formula[0].op() != Op::Le)) {
    return eager(formula);
  }
  const std::vector<Expr>& ascending = formula[0].operands();
  if (ascending == std::vector{formula[1], formula[2]}) {
    return ir::apply(Op::Min, ascending);
  }
  return ascending == std::vector{formula[2], formula[1]} ? ir::apply(Op::Max, ascending) : formula;
}

} // namespace

std::optional<ir::Wcr>
as_wcr(Builder& builder, const std::function<Expr(const Expr&, const Expr&)>& combine, Type type) {
  const Expr left = ir::symbol("the left", type);
  const Expr right = ir::symbol("the right", type);
  Expr formula;
  bool closed = builder.block([&] { formula = combine(left, right); }).empty() && formula.is_pure();
  ir::for_each(formula, [&](const Expr& part) {
    closed = closed && (part.op() != Op::Symbol || part == left || part == right);
  });
  if (!closed) {
    return std::nullopt;
  }
  const Expr function = ir::substitute(
      formula, {{left.name(), ir::symbol("a", type)}, {right.name(), ir::symbol("b", type)}});
  const auto op = ir::Wcr{canonical(function)}.op();
  return op ? ir::Wcr::of(*op, type) : ir::Wcr{function};
}

} // namespace weir::frontend
