// Hides the cache misses of a register tile behind its long loop.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// A store to the scalar of this name, which no program can have, prefetches the element stored.
inline constexpr std::string_view prefetch_sink = "(prefetch)";

/// Where a loop accumulates in a Register container, prefetches
/// - before the loop, the elements to which the tile is then written back;
/// - in the loop, the next panel of each packed operand that is too large for L2.
/// Where an operand is packed, prefetches its next rows. A batch of small products gets the hints
/// of `with_later_slices` instead.
ir::Block add_prefetches(const ir::Block& block, const ir::Context& context,
                         const ir::Machine& machine);

/// Appends a hint for an element, which need not exist.
void add_prefetch(const ir::Expr& element, const ir::Container& container, ir::Block& out);

} // namespace weir::codegen
