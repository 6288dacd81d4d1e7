// MapInterchange(j, i) permutes loops among their own positions in a perfect nest.
//
//     for i in map[0:N]:                for j in map[0:N]:
//         for j in map[0:i + 1]:   ->       for i in map[j:N]:
//             B[i, j] = A[j, i]                 B[i, j] = A[j, i]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step map_interchange;

} // namespace weir::transforms
