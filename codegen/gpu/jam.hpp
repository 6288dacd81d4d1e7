// Runs the lanes of a vector side by side through the loops of its body.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// Puts the loop over a vector's lanes around the body, but inside the loops and branches that all
/// lanes run alike, where their accesses can be joined. A local gets an element for each lane.
///
///     for lane in range(4):             for lane in range(4): s[lane] = 0
///         s = 0                   ->    for i in range(N):
///         for i in range(N):                for lane in range(4):
///             s += A[i, lane]                   s[lane] += A[i, lane]
ir::Block jammed(const ir::Loop& lanes, const ir::Block& body, const ir::Location& where);

} // namespace weir::codegen::gpu
