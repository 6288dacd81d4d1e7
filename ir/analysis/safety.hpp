// Makes a new program safe to run: indices in range, and maps free of provable races.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

/// Simplifies every index in its context, then settles each one, and each Check, at the earliest
/// time that it can: proved now, else a Requirement, else Checked as the program runs. Throws
/// InputError for an index that is out of range whenever it is reached, and for a race.
///
/// The front end and the JSON loader end with this. It leaves a safe program as it is.
Program make_safe(const Program& program);

} // namespace weir::ir
