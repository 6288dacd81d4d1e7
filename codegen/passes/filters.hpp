// Vectorises the sequential loops that count the iterations which pass a test.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Tests a tile of iterations at a time, in vectors. One thread's pushes from one node stay in
/// order, so a private stream holds what passes.
///
///     for i in range(N):             for t in range(0, N, 2048):
///         if A[i] > 0:                   for i in map[t:t + 2048]:
///             out[k] = A[i]    ->            if A[i] > 0: kept.push(A[i])
///             k += 1                     with drain(kept) as items[0:n]:
///                                            out[k:k + n] = items
///                                            k += n
///
/// A tile whose values do not fit runs as it was written, and so faults as it would have. If the
/// branch does more than append, the stream takes `i`, and the branch runs for each of those.
ir::Block vectorise_filters(const ir::Block& block, const ir::Context& context, Names& names);

} // namespace weir::codegen
