// Moves whatever can fault or stray out of expressions and into statements.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Afterwards any part of any expression may be computed early, twice, or in every lane:
/// - a Checked index is a Check before its statement;
/// - a read that only an `and`, `or` or select keeps in range is under an If, which neighbours with
///   the same guard share, so that vectors can load them together.
///
/// Without `keep_checks`, every Check goes.
ir::Block expose_effects(const ir::Block& block, const ir::Context& context, bool keep_checks,
                         Names& names);

} // namespace weir::codegen
