// Rows whose lengths come from data, as in a sparse matrix or a graph.
#pragma once

#include "transforms/auto/planner.hpp"

namespace weir::transforms::gpu {

/// Gives each iteration of the map a small block, whose threads share its ragged loops. False if it
/// has none that they can share. Lowering packs the rows that turn out to be short.
bool share_ragged_rows(Planner& planner, const ir::Loop& rows);

} // namespace weir::transforms::gpu
