// MapTiling(i=4) cuts a loop into tiles. The last tile is clamped, so the body needs no guard.
//
//     for i in map[0:N]:          for i_tile in map[0:N:4]:
//         B[i] = A[i]       ->        for i in map[i_tile:min(i_tile + 4, N)]:
//                                         B[i] = A[i]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step map_tiling;

} // namespace weir::transforms
