// Spares the counter of a stream, for which all warps of a device would queue.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// If all that a block's code can push fits in a little shared memory, it is gathered there, and
/// then added to each stream with one atomic. The code has its barriers already.
ir::Block with_outboxes(const ir::Block& code);

/// The streams that a block pushes to, as memlets.
std::set<ir::Expr> pushed_streams(const ir::Block& block);

} // namespace weir::codegen::gpu
