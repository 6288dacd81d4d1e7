// Tiles a stencil whose inputs are temporaries, and computes just their part for each tile.
#pragma once

#include "transforms/auto/fusion/hand_made.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms {

void tile_stencil_chains(Planner& planner, const HandMade& hand_made);

} // namespace weir::transforms
