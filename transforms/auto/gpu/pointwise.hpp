// Schedules a perfect nest of maps without a reduction: element-wise work, stencils,
// transpositions.
#pragma once

#include "transforms/auto/nests/leaf.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms::gpu {

/// Neighbouring threads come to touch neighbouring elements.
void schedule_pointwise(Planner& planner, const Leaf& leaf, const ir::Gpu& gpu);

} // namespace weir::transforms::gpu
