// Vectorize(i) marks a loop to run in the lanes of vectors. Lowering does the work.
//
//     for i in range(N):   ->   for i in map[0:N]:  # vectorised
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step vectorize;

} // namespace weir::transforms
