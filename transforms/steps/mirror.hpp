// Mirror(i, j) computes one triangle of a symmetric result, and copies it to the other.
//
//     G[:] = 0                                  G[:] = 0
//     for i, j, k in map[0:N, 0:N, 0:M]:        for i, j, k in map[0:N, 0:i + 1, 0:M]:
//         G[i, j] += X[k, i] * X[k, j]    ->        G[i, j] += X[k, i] * X[k, j]
//                                               for i, j in map[0:N, i + 1:N]:
//                                                   G[i, j] = G[j, i]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step mirror;

} // namespace weir::transforms
