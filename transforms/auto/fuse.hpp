// The optimiser's first phase, which decides what is computed in which nest.
#pragma once

#include "transforms/auto/planner.hpp"

namespace weir::transforms {

/// Removes the temporaries and copies that it can, makes maps of independent loops, and fuses nests
/// that share data. It derives the transforms, for this machine, and leaves no library node in the
/// body but a Dft whose length is not a constant. Each contraction ends as a perfect nest of maps
/// whose tasklets only update. So does a reduction down columns, but on a CPU that is then turned
/// to run row by row, and may be fused again.
///
/// Nests and temporaries that carry a hand-made schedule stay as they are.
void fuse(Planner& planner, const ir::Machine& machine);

} // namespace weir::transforms
