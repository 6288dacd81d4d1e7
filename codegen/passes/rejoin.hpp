// Spares the divisions by which a position in a flattened array became its indices.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// In a dense array whose rows have the length `W`, `A[i // W, i % W]` becomes `A[0, i]`. That has
/// the same offset, but it runs past the end of a row, so no analysis may follow.
ir::Block rejoin_indices(const ir::Block& block, const ir::Context& context);

} // namespace weir::codegen
