// Unroll(i) marks a loop to be unrolled, wholly or `by` a factor. Lowering does the work.
//
//     for i in range(4):   ->   for i in range(4):  # unrolled
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step unroll;

} // namespace weir::transforms
