// Schedules a nest that is bound by memory: an element-wise chain, a stencil or a reduction.
#pragma once

#include "transforms/auto/nests/leaf.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms {

/// Orders the loops to follow memory.
void follow_memory(Planner& planner, const Leaf& leaf);
/// Does that, tiles a transposition, and vectorises the best loop.
void schedule_streaming(Planner& planner, const Leaf& leaf);

} // namespace weir::transforms
