// Choosing which neighbouring maps to fuse.
#pragma once

#include "transforms/auto/fusion/hand_made.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms {

/// Fuses maps that share an array, outermost first, into bodies of a bounded size. A reduction that
/// needs a nest of its own keeps it.
void group_nests(Planner& planner, const HandMade& hand_made);

} // namespace weir::transforms
