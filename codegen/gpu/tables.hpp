// A large table of literals is filled once, and not by each call or each thread.
#pragma once

#include "ir/graph.hpp"

namespace weir::codegen::gpu {

/// Makes a constant of each array that is too large for a thread, and to which the block that
/// declares it only stores literals, each to an element of its own.
///
///     for i in map[0:N]:                setup: T = [0.5, 0.25, ...]
///         T = [0.5, 0.25, ...]    ->    for i in map[0:N]:
///         Y[i] = T[P[i]]                    Y[i] = T[P[i]]
ir::Program with_tables_in_setup(ir::Program program);

} // namespace weir::codegen::gpu
