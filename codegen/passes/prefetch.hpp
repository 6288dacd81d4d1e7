// Hides the cache misses of a register tile behind its long loop.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Where a loop accumulates in a Register container, prefetches
/// - before the loop, the elements to which the tile is then written back;
/// - in the loop, the next panel of each packed operand that is too large for L2.
/// Where an operand is packed, prefetches its next rows. A batch of small products gets the hints
/// of `with_later_slices` instead.
ir::Block add_prefetches(const ir::Block& block, const ir::Context& context,
                         const ir::Machine& machine);

} // namespace weir::codegen
