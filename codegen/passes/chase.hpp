// Prefetches for loops that visit the rows of a ragged array in an order that data gives.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// The end of each row is a branch that the processor mispredicts, so it cannot run ahead to the
/// next row by itself. Each link of the chain is fetched some iterations before the next needs it.
///
///     for i in map[0:n]:                          prefetch starts[frontier[i + 12]]
///         u = frontier[i]                         prefetch targets[starts[frontier[i + 6]]]
///         for e in range(starts[u], starts[u + 1]):
///             visit(targets[e])
///
/// What a hint reads is tested against its container's shape, so it precedes `expose_effects`.
ir::Block chase_indices(const ir::Block& block, const ir::Context& context, Names& names);

} // namespace weir::codegen
