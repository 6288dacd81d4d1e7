// What the placements and storages of a graph must obey, for a GPU to run it as written.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

/// Throws InputError unless
/// - no Thread loop holds a Block loop, a Parallel loop or a local in shared memory;
/// - nested Thread loops ask for no more threads than a block has;
/// - each local in shared memory would fit there by itself.
void check_gpu_rules(const Block& block);

} // namespace weir::ir
