// Schedules a contraction as a fast matrix product is built: blocks for the caches, packed
// operands, and a tile of results that stays in vector registers.
#pragma once

#include "transforms/auto/nests/contraction.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms {

/// Whether a map around a product's loops, which the threads take by default, has work for them
/// all.
bool is_one_of_many(const ir::Program& program, const std::string& outermost);

/// False, and the planner is to be dropped, if the nest cannot be arranged so.
bool schedule_gemm(Planner& planner, const Contraction& contraction, const ir::Machine& machine);

} // namespace weir::transforms
