// Holds maps to their promise that iterations are independent.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

/// Throws InputError for two iterations of a map that provably conflict, and for a container that a
/// map updates at places that data chooses, and also uses in another way.
///
/// Returns the places of the maps whose independence is the author's promise.
std::vector<Location> refuse_races(const Program& program);

} // namespace weir::ir
