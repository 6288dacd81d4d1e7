// Finds the products of matrices in triangular nests and in solvers, and gives each a rectangular
// nest of its own.
#pragma once

#include "transforms/auto/fusion/hand_made.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms {

/// Leaves only a triangle to compute of each large symmetric product.
void halve_symmetric_products(Planner& planner, const HandMade& hand_made);

/// Takes the rows of such nests a tile at a time, with the bulk of their sums done ahead.
void hoist_products(Planner& planner, const HandMade& hand_made);

} // namespace weir::transforms
