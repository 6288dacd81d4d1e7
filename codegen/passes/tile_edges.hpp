// Keeps the partial tiles at the edge of a range from slowing a register kernel down.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Gives clamped tile loops that are unrolled a version with constant extents, behind one
/// test that stands as far out as it can. A tall register tile also gets a version for few rows.
ir::Block version_tiles(const ir::Block& block);

/// Lets an unrolled tile loop run its whole extent, where the extra iterations only fill padding
/// that nothing reads. A reduction axis never qualifies, so padding never reaches a result.
///
///     for j in map[t:min(t + 8, M)]:      for j in map[t:t + 8]:
///         C_local[j - t] += ...               C_local[j - t] += ...
///
/// A vector loop over a buffer whose constant extent leaves lanes over ends in narrower vectors.
///
/// On a GPU it does the same for Thread loops, where they touch no global memory, until all
/// threads have as many iterations. Their arrays grow to match.
ir::Block complete_tiles(const ir::Block& block, const ir::Context& context,
                         const ir::Machine& machine);

} // namespace weir::codegen
