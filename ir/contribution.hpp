// Recognises the expressions that combine a place with one other value, as an update does.
#pragma once

#include "ir/expr.hpp"

namespace weir::ir {

struct Contribution {
  /// One that `Wcr::of` takes. A subtraction adds the negative.
  Op op;
  Expr value;
};

/// The `op` and `value` for which `expr` is `place op value`, if operands may be regrouped.
std::optional<Contribution> contribution_to(const Expr& place, const Expr& expr);

} // namespace weir::ir
