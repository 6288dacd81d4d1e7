// Giving a perfect nest of their own to the reductions whose loops must be tiled or interchanged.
#pragma once

#include "ir/cursor.hpp"
#include "transforms/auto/fusion/hand_made.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms {

/// Whether this is the innermost loop of a contraction, or of a reduction that runs down columns.
///
/// A contraction reuses its operands: of two output loops, one operand follows only the first and
/// another only the second.
bool needs_own_nest(const ir::Cursor& loop);

/// Moves start values, scalings and accumulators out of the nest around this innermost loop, unless
/// that would take a temporary larger than the nest's result. Does nothing unless the loop's body
/// only updates.
void isolate_reduction(Planner& planner, const std::string& innermost);
/// The same for each nest that needs it.
void isolate_reductions(Planner& planner, const HandMade& hand_made);

} // namespace weir::transforms
