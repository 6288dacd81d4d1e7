// Schedules a perfect nest of maps that reduces over some of its loops.
#pragma once

#include "transforms/auto/nests/leaf.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms::gpu {

/// Threads lie along the loop that follows memory, whether that one is reduced or not, and long
/// sums are cut into chunks for several blocks. False if the nest has no such form.
bool schedule_reduction(Planner& planner, const Leaf& leaf, const ir::Gpu& gpu);

} // namespace weir::transforms::gpu
