// A flattened tasklet to statements of the loop IR.
#pragma once

#include "codegen/loop/values.hpp"

namespace weir::codegen::loop {

std::vector<ir::Expr> values_of(std::span<const ir::Write> writes);

/// Scalars that the tasklet writes must be bound already.
void translate_tasklet(const ir::Tasklet& tasklet, Scope& scope, const Lanes& lanes, Body& out);
void translate_atomic(const ir::Atomic& atomic, Scope& scope, const Lanes& lanes, Body& out);

} // namespace weir::codegen::loop
