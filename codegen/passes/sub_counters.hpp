// Keeps a small histogram's updates of one bin from waiting for each other.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// The lanes of a vector loop may meet in an update whose index comes from data, so it stays
/// scalar. Its neighbouring iterations get counters of their own instead, where those fit in the
/// first cache and the work repays their merging:
///
///     for i in map[0:N] (vector):        for i in map[0:N] (unrolled by 8):
///         h[b[i]] += 1              ->       ways[b[i], i % 8] += 1
///                                        ...  # add each bin's ways to h
///
/// It follows `share_out`, and leaves the updates that are still contended.
ir::Block add_sub_counters(const ir::Block& block, const ir::Context& context,
                           const ir::Machine& machine, Names& names);

} // namespace weir::codegen
