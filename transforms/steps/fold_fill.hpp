// FoldFill(Y) lets the first update of each element stand in for the nest that fills Y.
//
//     for i in map[0:N]:                 if K <= 0:
//         Y[i] = 0                           for i in map[0:N]: Y[i] = 0
//     for k, i_2 in map[0:K, 0:N]:  ->   for k in range(K):
//         Y[i_2] += A[k, i_2]                for i_2 in map[0:N]:
//                                                Y[i_2] = A[k, i_2] if k == 0 else Y[i_2] + A[k,
//                                                i_2]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step fold_fill;

} // namespace weir::transforms
