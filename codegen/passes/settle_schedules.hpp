// Settles what a graph leaves to the target.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Afterwards there is no Library node and no Default placement, and
/// - parallel loops are directly nested and rectangular, and no other parallel loop is inside them;
/// - only the innermost of nested vector loops is one, and its width fits a register;
/// - short vector loops, and the tile loops that index a Register container, are wholly unrolled.
ir::Block settle_schedules(const ir::Block& block, const ir::Machine& machine);

/// `outermost`, which is parallel, and the parallel loops nested in it.
std::vector<const ir::Loop*> parallel_group(const ir::Loop& outermost);

} // namespace weir::codegen
