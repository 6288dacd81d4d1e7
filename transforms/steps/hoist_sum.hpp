// HoistSum(k, out_of=i) computes, ahead of the loop i, the terms of a sum that all its iterations
// have in common. That turns the vector products of a tile of rows into one product of matrices,
// also in a triangle, and in a solver whose rows wait for each other.
//
//     for i in range(t, u):                  for i, j, k in map[t:u, 0:M, 0:t]:
//         for j, k in map[0:M, 0:i]:             X_ahead[i - t, j] += L[i, k] * X[k, j]
//             X[i, j] += L[i, k] * X[k, j]   for i in range(t, u):
//                                       ->       for j in map[0:M]:
//                                                    X[i, j] += X_ahead[i - t, j]
//                                                    for k in map[t:i]:
//                                                        X[i, j] += L[i, k] * X[k, j]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step hoist_sum;

} // namespace weir::transforms
