// FoldAccumulator(s): a total that is combined with its destination is accumulated there instead.
//
//     s = 0                           C[i] = beta * C[i]
//     for k in range(N):        =>    for k in range(N):
//         s += A[i, k]                    C[i] += A[i, k]
//     C[i] = s + beta * C[i]
//
// A factor on the total is refused: distributing it over the terms changes non-finite results.
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step fold_accumulator;

} // namespace weir::transforms
