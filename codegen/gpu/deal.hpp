// Deals the iterations of Thread loops to threads, and cuts vector and unrolled loops.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// Afterwards each Thread nest is a *phase*: one Thread loop over the symbol `thread`, from 0.
/// There is no vector loop, and an unrolled loop counts from 0 to a constant. Where a tile may be
/// partial, one test chooses between a version for full tiles and one with guards.
///
///     for i in map[t:min(t + 64, N)]        for thread in range(32):
///             (32 threads):                     if t + thread + 32 < N:
///         S(i)                        ->            for p in unrolled(2): S(t + 32 * p + thread)
///                                               else:
///                                                   for p in unrolled(2):
///                                                       if t + 32 * p + thread < N: S(...)
ir::Block deal_iterations(const ir::Block& block, const ir::Context& context,
                          const ir::Expr& thread, Names& names);

} // namespace weir::codegen::gpu
