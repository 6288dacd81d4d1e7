// Brings together the fields of a record in a flattened vector loop: the elements whose offsets
// differ by constants.
#pragma once

#include "codegen/passes/varying.hpp"

namespace weir::codegen::loop {

/// Joins neighbouring tasklets that use one record, where the second needs nothing from the first,
/// so that its fields can be moved together. The copies of an unrolled loop count as neighbours.
///
///     p[3*i] = a            p[3*i], p[3*i + 1] = a, b
///     p[3*i + 1] = b
ir::Block join_records(const ir::Block& block, const Varying& varying, int lanes);

} // namespace weir::codegen::loop
