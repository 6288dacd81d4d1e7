// Settles what a graph leaves to the target.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Afterwards there is no Library node, and
/// - only the innermost of nested vector loops is one, and its width fits a register;
/// - short vector loops, and the tile loops that index a Register container, are wholly unrolled.
ir::Block settle_vectors(const ir::Block& block, const ir::Machine& machine);

/// Afterwards there is no Default placement. Parallel loops are directly nested and rectangular,
/// and no other parallel loop is inside them.
ir::Block settle_placement(const ir::Block& block);

/// `outermost`, which is parallel, and the parallel loops nested in it.
std::vector<const ir::Loop*> parallel_group(const ir::Loop& outermost);

} // namespace weir::codegen
