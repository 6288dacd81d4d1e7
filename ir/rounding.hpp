// Which values may round differently from one place in the code to another.
#pragma once

#include "ir/expr.hpp"

namespace weir::ir {

/// Whether two loops that compute it are sure to agree. One may call a vector library where the
/// other does not, or fuse a sum with a product, even one from an earlier statement.
bool is_reproducible(const Expr& expr);

} // namespace weir::ir
