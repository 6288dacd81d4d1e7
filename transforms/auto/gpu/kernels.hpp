// Makes a GPU kernel of each outermost map, by the shape of its nest.
#pragma once

#include "transforms/auto/planner.hpp"

namespace weir::transforms::gpu {

/// Leaves alone the nests in which some loop has a schedule already, unless that is for one block.
void schedule_kernels(Planner& planner, const ir::Gpu& gpu);

} // namespace weir::transforms::gpu
