// Cuts vector and unrolled loops into pieces of constant extent, and remainders.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Afterwards a vector loop counts its lanes from 0, an unrolled loop has a constant trip count,
/// and the reductions of a vector loop run in one accumulator for each lane:
///
///     for i in map[0:N] (width 4):      for p in range(N // 4):
///         s += A[i]                 ->      for lane in map[0:4]:
///                                               lanes[lane] += A[4 * p + lane]
///                                       ...  # fold the lanes into s, then the last N % 4
///
/// Lanes may part at a branch around tasklets, pushes, checks and other branches, which then runs
/// under a mask. A loop stays scalar if they would part otherwise, or could meet in an update.
ir::Block strip_mine(const ir::Block& block, const ir::Context& context, const ir::Machine& machine,
                     Names& names);

} // namespace weir::codegen
