#include "ir/rounding.hpp"

#include <algorithm>

namespace weir::ir {

bool is_reproducible(const Expr& expr) {
  const Op op = expr.op();
  const bool is_rounded_sum = (op == Op::Add || op == Op::Sub) && !is_integer(expr.type());
  const bool is_complex_arithmetic =
      (op == Op::Mul || op == Op::Div || op == Op::Abs) && is_complex(expr[0].type());
  return !is_rounded_sum && !is_complex_arithmetic && op != Op::Pow && !is_elementary(op) &&
         std::ranges::all_of(expr.operands(), is_reproducible);
}

} // namespace weir::ir
