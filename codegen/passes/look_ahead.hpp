// Prefetches for code that reads or writes many short streams at once, as the passes of an FFT do.
// The hardware follows only long ones.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Before a loop of one vector that touches many cache lines of a large array, prefetches those
/// that it will touch a little later: in the next iteration of the outermost loop whose iterations
/// are short.
ir::Block look_ahead(const ir::Block& block, const ir::Context& context,
                     const ir::Machine& machine);

} // namespace weir::codegen
