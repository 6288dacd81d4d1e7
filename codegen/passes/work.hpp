// A rough cost model: just enough to tell whether a loop is worth its threads.
#pragma once

#include "ir/graph.hpp"

namespace weir::codegen {

/// The cycles that a loop takes on one thread, as a float64 expression of the symbols outside it.
/// A trip count that depends on data is guessed.
ir::Expr estimated_cycles(const ir::Loop& loop);

/// The cycles of one iteration, with the trip counts that it reads. The result names the loop's
/// index and elements of the containers around the loop, whose indices may be out of range.
ir::Expr cycles_from_data(const ir::Loop& loop);

/// Whether some iterations may take much longer than others.
bool is_uneven(const ir::Loop& loop);
/// Whether it is the data that decides which.
bool is_ragged(const ir::Loop& loop);

} // namespace weir::codegen
