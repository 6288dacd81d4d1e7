// A rough cost model: just enough to tell whether a loop is worth its threads.
#pragma once

#include "ir/graph.hpp"

namespace weir::codegen {

/// The cycles that a loop takes on one thread, as a float64 expression of the symbols outside it.
ir::Expr estimated_cycles(const ir::Loop& loop);

/// Whether some iterations may take much longer than others.
bool is_uneven(const ir::Loop& loop);

} // namespace weir::codegen
