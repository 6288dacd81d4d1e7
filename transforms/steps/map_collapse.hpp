// MapCollapse(i, j) makes one map of directly nested ones.
//
//     for i in map[0:N]:           for i, j in map[0:N, 0:M]:
//         for j in map[0:M]:  ->       B[i, j] = A[j, i]
//             B[i, j] = A[j, i]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step map_collapse;

} // namespace weir::transforms
