#include "ir/contribution.hpp"

namespace weir::ir {
namespace {

Op resolution_of(const Expr& expr) {
  return expr.op() == Op::Sub ? Op::Add : expr.op();
}

std::optional<Expr> without(const Expr& place, Op op, const Expr& expr) {
  if (resolution_of(expr) != op) {
    return std::nullopt;
  }
  const bool subtracts = expr.op() == Op::Sub;
  if (expr[0] == place) {
    return subtracts ? -expr[1] : expr[1];
  }
  if (expr[1] == place && !subtracts) {
    return expr[0];
  }
  if (const auto left = without(place, op, expr[0])) {
    return expr.with_operands({*left, expr[1]});
  }
  const auto right = subtracts ? std::nullopt : without(place, op, expr[1]);
  return right ? std::optional(expr.with_operands({expr[0], *right})) : std::nullopt;
}

} // namespace

std::optional<Contribution> contribution_to(const Expr& place, const Expr& expr) {
  const Op op = resolution_of(expr);
  const auto value = is_resolution(op) ? without(place, op, expr) : std::nullopt;
  return value ? std::optional(Contribution{op, *value}) : std::nullopt;
}

} // namespace weir::ir
