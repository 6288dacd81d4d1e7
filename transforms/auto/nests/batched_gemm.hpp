// Schedules a batch of small products: one pass over the batch, in which each product is done
// whole, either with a product in each lane or with lanes along its rows.
#pragma once

#include "transforms/auto/nests/contraction.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms {

/// For what `find_small_batch` gives. False, and the planner is to be dropped, if the nest cannot
/// be arranged so.
bool schedule_batched_gemm(Planner& planner, const Contraction& batch, const ir::Machine& machine);

} // namespace weir::transforms
