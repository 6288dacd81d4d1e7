// RemoveCopy(T): a temporary that is copied to another container is computed there instead.
//
//     s = 0                         Y[i] = 0
//     for k in range(N):      =>    for k in range(N):
//         s += A[i, k]                  Y[i] += A[i, k]
//     Y[i] = s
//
// If the last statement is `Y[i] = 2 * s`, it stays, as `Y[i] = 2 * Y[i]`. Where only a check
// says that the copy takes all of T, as in `Y[:len(T)] = T`, that check moves before T's work.
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step remove_copy;

} // namespace weir::transforms
