// Decides which accesses around the explicit atomic operations must be atomic.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Those in which some Atomic has its place. The order of their updates can be seen.
std::set<std::string> atomic_containers(const ir::Block& block);

/// Where threads share the container of an Atomic, each of their reads of it becomes a Load, and
/// each of their writes a contended update. Any other Atomic becomes plain tasklets, and a loop
/// whose lanes could meet in it loses them.
///
/// It follows `expose_effects`, after which any read may be made early.
ir::Block settle_atomics(const ir::Block& block, Names& names);

} // namespace weir::codegen
