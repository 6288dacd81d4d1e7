// Prefetches for code that reads or writes many short streams at once, as the passes of an FFT do.
// The hardware follows only long ones.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// For loops of one vector that touch many cache lines of a large array.
///
/// Where each iteration of a loop around them covers a short stretch of the array, they all share
/// the prefetching of a later stretch, so that memory stays busy through the passes that do not
/// need it. Otherwise each prefetches what it will itself touch a little later.
ir::Block look_ahead(const ir::Block& block, const ir::Context& context,
                     const ir::Machine& machine);

} // namespace weir::codegen
