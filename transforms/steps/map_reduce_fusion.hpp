// MapReduceFusion(tmp): the map that fills a temporary updates the reduction's result instead.
//
//     for i, k in map[0:N, 0:M]:              Y[:] = 0
//         tmp[i, k] = A[i, k] * x[k]    =>    for i, k in map[0:N, 0:M]:
//     Y[:] = np.sum(tmp, axis=1)                  Y[i] += A[i, k] * x[k]
//
// Any number of stores may feed any number of reductions, as when one map computes the real and
// the imaginary parts. If the map reads Y, the sum is made in a new temporary and then copied.
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step map_reduce_fusion;

} // namespace weir::transforms
