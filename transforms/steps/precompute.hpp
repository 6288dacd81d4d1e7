// Precompute(j) computes ahead, in temporaries, the values that do not vary with a loop of a nest.
//
//     for i, j, k in map[0:N, 0:M, 0:K]:         for A_ahead_0, A_ahead_1 in map[0:N, 0:K]:
//         C[i, j] += a * A[i, k] * B[k, j]   ->      A_ahead[A_ahead_0, A_ahead_1] = a * A[...]
//                                                for i, j, k in map[0:N, 0:M, 0:K]:
//                                                    C[i, j] += A_ahead[i, k] * B[k, j]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step precompute;

} // namespace weir::transforms
