// Marks the branches that are seldom taken, for the cost model and for the C++ compiler.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// For the `then` of an If. The mark is a local that nothing uses, so other passes carry it along.
ir::Block as_rare(ir::Block branch, Names& names);
bool is_rare(const ir::Block& branch);

} // namespace weir::codegen
