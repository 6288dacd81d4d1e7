// Keeps the arrays that a loop reads in order coming, while its gathers miss the caches.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// The hardware's own prefetcher falls behind there. So a vector or unrolled loop with an index
/// from data starts with a hint for each such array, which `strip_mine` gives once in each pass.
///
/// The hints run on past the loop's end, into the next row. There are none in rows that are picked
/// by an index from data, since the next is then elsewhere.
ir::Block prefetch_beside_gathers(const ir::Block& block, const ir::Context& context);

} // namespace weir::codegen
