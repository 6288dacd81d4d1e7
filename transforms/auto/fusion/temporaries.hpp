// Choosing the steps that remove temporaries. Each function makes one pass over them.
#pragma once

#include "transforms/auto/fusion/hand_made.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms {

void drop_dead_stores(Planner& planner, const HandMade& hand_made);
/// Of arrays. A scalar is better off in a register.
void remove_copies(Planner& planner, const HandMade& hand_made);
/// Shrinks the temporaries that are declared further out than they are used.
void sink_temporaries(Planner& planner, const HandMade& hand_made);
/// MapReduceFusion on the arrays that only reductions read.
void fuse_reductions(Planner& planner, const HandMade& hand_made);
/// Inlines where that adds little work and leaves expressions of a modest size.
void inline_temporaries(Planner& planner, const HandMade& hand_made);

} // namespace weir::transforms
