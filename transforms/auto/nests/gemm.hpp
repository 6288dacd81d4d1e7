// Schedules a contraction as a fast matrix product is built: blocks for the caches, packed
// operands, and a tile of results that stays in vector registers.
#pragma once

#include "transforms/auto/nests/contraction.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms {

/// Does nothing unless the nest around this innermost loop is a contraction that can be arranged
/// so.
void schedule_contraction(Planner& planner, const std::string& innermost,
                          const ir::Machine& machine);

} // namespace weir::transforms
