// A flattened tasklet to statements of the loop IR.
#pragma once

#include "codegen/loop/values.hpp"

namespace weir::codegen::loop {

/// Scalars that the tasklet writes must be bound already.
void translate_tasklet(const ir::Tasklet& tasklet, Scope& scope, const Lanes& lanes, Body& out);

} // namespace weir::codegen::loop
