// LoopToMap(i) proves that a loop's iterations are independent, or meet only in reductions.
//
//     for i in range(N):   ->   for i in map[0:N]:
//         s += A[i]                 s += A[i]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step loop_to_map;

} // namespace weir::transforms
