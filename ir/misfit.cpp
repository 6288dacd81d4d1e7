#include "ir/misfit.hpp"

#include "ir/simplify.hpp"

#include <fmt/format.h>

namespace weir::ir {

const Expr& as_written(const Expr& index, const Expr& extent) {
  const bool wraps = index.op() == Op::Select &&
                     (index[0] == lt(index[2], 0) || simplify(index[1] - index[2] - extent) == 0);
  return wraps ? index[2] : index;
}

const Expr& if_not_negative(const Expr& index) {
  const bool wraps = index.op() == Op::Select && index[0] == lt(index[2], 0) &&
                     to_expr(linear(index[1] - index[2])).is_pure();
  return wraps ? index[2] : index;
}

std::string misfit_text(std::string_view value, std::string_view size) {
  return fmt::format(" (got {}, but the size is {})", value, size);
}

} // namespace weir::ir
