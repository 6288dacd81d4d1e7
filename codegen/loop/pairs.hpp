// Leaves interleaved complex numbers as they lie, in vectors that hold both parts of each.
#pragma once

#include "codegen/passes/varying.hpp"

namespace weir::codegen::loop {

/// Whether two flattened memlets are the parts of each lane's own pair, in this order.
bool is_pair(const ir::Expr& first, const ir::Expr& second, const Varying& varying);

/// A flattened vector loop over pairs, as one with twice the lanes, if those fit in a vector and
/// the two parts differ by no more than a product with a uniform complex factor needs:
///
///     y[2*l]     += a*x[2*l]     - b*x[2*l + 1]     ->    y[l] += a*x[l] + b*(sign(l)*x[l ^ 1])
///     y[2*l + 1] += a*x[2*l + 1] + b*x[2*l]
std::optional<ir::Loop> with_pairs_in_lanes(const ir::Loop& loop, int vector_bytes);

} // namespace weir::codegen::loop
