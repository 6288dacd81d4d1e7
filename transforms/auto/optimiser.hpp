// The optimiser. It has no powers of its own: it reads the program's structure and chooses steps.
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

/// Replaying the returned schedule on `program` gives the returned program.
Scheduled optimise(const ir::Program& program, const ir::Machine& machine);

} // namespace weir::transforms
