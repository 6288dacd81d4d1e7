// Finds the stores that are updates: `x = x + v` becomes a write of `v` with a WCR.
#pragma once

#include "ir/graph.hpp"

namespace weir::frontend {

/// `a and b` and `a or b` as operations that evaluate both operands, as a WCR's do.
ir::Expr eager(const ir::Expr& expr);

/// Rewrites every store for which the WCR gives the very same value. Where a map's iterations share
/// the place it also rewrites those that round or associate differently, as a reduction may.
ir::Program recognise_updates(ir::Program program);

} // namespace weir::frontend
