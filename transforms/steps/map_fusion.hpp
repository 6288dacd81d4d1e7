// MapFusion(i, i_2): two neighbouring nests become one, as deep as their ranges allow.
//
//     for i in map[0:N]:                   for i in map[0:N]:
//         T[i] = 2 * A[i]            =>        T = 2 * A[i]
//     for i_2 in map[1:N + 1]:                 B[i + 1] = T + 1
//         B[i_2] = T[i_2 - 1] + 1
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step map_fusion;

} // namespace weir::transforms
