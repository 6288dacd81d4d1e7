// A kernel cannot allocate, so the host must know how large its arrays may be before it starts.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// Grows each array that the node declares to a shape that depends on nothing inside the node.
/// Gives nothing if some shape has no such bound, as when it comes from data, or if the node
/// declares or consumes a stream.
///
///     for i in map[0:N]:             for i in map[0:N]:
///         row = empty(i + 1)   ->        row = empty(N)
std::optional<ir::Node> with_fixed_shapes(const ir::Node& node);

} // namespace weir::codegen::gpu
