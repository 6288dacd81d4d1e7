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

/// A phase of this many threads.
ir::Node phase(const ir::Expr& thread, std::int64_t threads, ir::Block body,
               const ir::Location& where);

/// `for index in range(count)`, for the compiler to unroll.
ir::Loop unrolled_loop(std::string index, std::int64_t count, ir::Block body = {});

/// Writes out the unrolled loops that later passes must see through: those whose accesses to global
/// memory could be joined or begun together, and those over the targets of contended updates.
ir::Block write_out_loops(const ir::Block& block);

} // namespace weir::codegen::gpu
