// Joins a thread's accesses to neighbouring elements of global memory into wide ones.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// It takes flat code, and looks at each run of tasklets in a kernel.
///
///     B[2 * t] = f(A[2 * t])                A_part = A[2 * t:2 * t + 2]
///     B[2 * t + 1] = f(A[2 * t + 1])   ->   B_part[0] = f(A_part[0]); B_part[1] = f(A_part[1])
///                                           B[2 * t:2 * t + 2] = B_part
///
/// Arrays have no special alignment, so a wide access tests its address. It is made only where that
/// test would pass in every thread, given aligned arrays and round sizes.
ir::Block widen_accesses(const ir::Block& block, Names& names);

} // namespace weir::codegen::gpu
