// Schedules a nest that is bound by memory: an element-wise chain, a stencil or a reduction.
#pragma once

#include "transforms/auto/nests/leaf.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms {

/// Orders the loops to follow memory, tiles a transposition, and vectorises the best loop.
/// Just the first part of that: the order of the loops.
void follow_memory(Planner& planner, const Leaf& leaf);
void schedule_streaming(Planner& planner, const Leaf& leaf);

} // namespace weir::transforms
