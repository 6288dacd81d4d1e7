// Spells out the rounds in which a stream is consumed.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Whether its body pushes to the stream that it takes.
bool refills(const ir::Consume& consume);

/// Afterwards every Consume runs once. Only one that refills its stream needs the loop.
///
///     with consume(s) as items[0:n]:        while True:
///         body                        ->        with drain(s) as items[0:n]:
///                                                   if n == 0: break
///                                                   body
ir::Block spell_out_rounds(const ir::Block& block, Names& names);

} // namespace weir::codegen
