// Hides the latency of filling a shared buffer behind the work on the one before it.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

///     for t in range(n):          S[0] = A[0]
///         S = A[t]                barrier
///         work(S)          ->     for t in range(n):
///                                     if t + 1 < n: S_next = A[t + 1]      # in registers
///                                     work(S[t % 2])
///                                     if t + 1 < n: S[(t + 1) % 2] = S_next
///                                     barrier
///
/// The branches also keep the compiler from sinking the loads into the work.
///
/// It takes a block's code. Afterwards a DoubleShared buffer has both its copies and all the
/// barriers that it needs, and one that later steps have made unfit for this is just Shared.
ir::Block double_buffers(const ir::Block& block, const ir::Context& context, Names& names);

} // namespace weir::codegen::gpu
