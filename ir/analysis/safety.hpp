// Makes a new program safe to run: indices in range, and maps free of provable races.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

/// Simplifies every index in its context, then settles each one, each Checked and each Check at the
/// earliest time that it can: proved now, else a Requirement, else as the program runs. Throws
/// InputError for an index that is out of range whenever it is reached, and for a race.
///
/// The front end ends with this.
Program make_safe(const Program& program);

/// The part of `make_safe` that a saved graph needs: it settles only the indices that cannot be
/// proved, and looks for races. It leaves a safe program, and what steps make of one, as it is.
Program keep_safe(const Program& program);

} // namespace weir::ir
