// Schedules the sequential loops that stand around maps, so that data stays in the cache from one
// iteration to the next and threads start once for many.
#pragma once

#include "ir/machine.hpp"
#include "transforms/auto/nests/leaf.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms {

/// Where the maps' iterations never meet, as with a recurrence along each row: puts tiles of them
/// outside the sequential loop. Returns whether it did.
bool run_tiles_to_the_end(Planner& planner, const Leaf& leaf);

/// Where they meet their neighbours: tiles in time each innermost loop that sweeps over a grid.
/// It leaves alone the loops in which `unscheduled`, the program as it came, has a schedule.
void tile_time_loops(Planner& planner, const ir::Program& unscheduled, const ir::Machine& machine);

} // namespace weir::transforms
