// FoldFill(Y) lets the first update of each element stand in for the nest that fills Y.
//
//     for i in map[0:N]:               if K <= 0:
//         Y[i] = 0                         for i in map[0:N]: Y[i] = 0
//     for k, j in map[0:K, 0:N]:  ->   for k in range(K):
//         Y[j] += A[k, j]                  for j in map[0:N]:
//                                              Y[j] = A[k, j] if k == 0 else Y[j] + A[k, j]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step fold_fill;

} // namespace weir::transforms
