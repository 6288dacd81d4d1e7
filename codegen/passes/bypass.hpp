// Writes an output that no cache could hold straight to memory, which saves reading it first.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Puts a Let of `bypass_flag` around each parallel nest that only stores, in long rows, to arrays
/// that it does not read.
ir::Block stream_large_outputs(const ir::Block& block, const ir::Context& context,
                               const ir::Machine& machine);

} // namespace weir::codegen
