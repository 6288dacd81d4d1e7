// RemoveCopy(T): a temporary that is copied to another container is computed there instead.
//
//     s = 0                         Y[i] = 0
//     for k in range(N):      =>    for k in range(N):
//         s += A[i, k]                  Y[i] += A[i, k]
//     Y[i] = s
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step remove_copy;

} // namespace weir::transforms
