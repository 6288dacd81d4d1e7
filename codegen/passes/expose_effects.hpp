// Moves whatever can fault or stray out of expressions and into statements.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

struct Effects {
  /// Without it, every Check goes.
  bool checks = true;
  /// Whether to avoid loading what another thread may be storing, even for a value that is dropped.
  bool races = false;
  /// Whether an index from data takes one test, and is wrapped and checked only if it fails that.
  bool shortcuts = false;
};

/// Afterwards any part of any expression may be computed early, twice, or in every lane:
/// - a Checked index is a Check before its statement;
/// - a read that only an `and`, `or` or select keeps in range, or out of a race, is under an If,
///   which neighbours with the same guard share, so that vectors can load them together.
ir::Block expose_effects(const ir::Block& block, const ir::Context& context, const Effects& effects,
                         Names& names);

} // namespace weir::codegen
