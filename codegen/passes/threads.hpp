// Shares parallel loops out among threads.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Afterwards each parallel loop counts threads, and holds sequential loops over that thread's
/// share. There is one thread where the work is small, and `max_threads`, a symbol, at most.
///
/// Where the data decides how long iterations take, a thread that is done helps the others. A sum
/// of floats is still the same in every run.
///
/// Contended updates go to private copies where those are small beside the work. The others stay
/// contended, and will be atomic.
ir::Block share_out(const ir::Block& block, const ir::Context& context, const ir::Machine& machine,
                    const ir::Expr& max_threads, Names& names);

} // namespace weir::codegen
