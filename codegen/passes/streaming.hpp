// Writes an output that no cache could hold straight to memory, which saves reading it first.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// In a Let of this name, which no program can have, vector stores bypass the caches if it is 1.
inline constexpr std::string_view streaming_flag = "(streaming)";

/// Puts that Let around each parallel nest that only stores, in long rows, to arrays that it does
/// not read.
ir::Block stream_large_outputs(const ir::Block& block, const ir::Context& context,
                               const ir::Machine& machine);

} // namespace weir::codegen
