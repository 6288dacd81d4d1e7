// Settles what a graph leaves to the target.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Puts the definition of each Library node in its place.
ir::Block expand_libraries(const ir::Block& block);

/// Puts the body in place of each unscheduled loop that runs once, as over an axis of `keepdims`.
ir::Block without_single_trips(const ir::Block& block);

/// Wholly unrolls the tile loops that index a Register container, since it stays in registers only
/// if all its indices are constants.
ir::Block unroll_for_registers(const ir::Block& block);

/// For a CPU. Afterwards no loop is a GPU's Block or Thread, and
/// - only the innermost of nested vector loops is one, and its width fits a register;
/// - short vector loops, and the tile loops that index a Register container, are wholly unrolled.
ir::Block settle_vectors(const ir::Block& block, const ir::Machine& machine);

/// Afterwards there is no Default placement. Parallel loops are directly nested and rectangular,
/// and no other parallel loop is inside them.
ir::Block settle_placement(const ir::Block& block);

ir::Block all_sequential(const ir::Block& block);
/// Changes no loop but the node itself, if it is one.
ir::Node as_sequential(const ir::Node& node);

/// `outermost`, and the loops of its placement that are nested directly in it.
std::vector<const ir::Loop*> parallel_group(const ir::Loop& outermost);

} // namespace weir::codegen
