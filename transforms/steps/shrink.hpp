// Shrink(T): declares a temporary in the innermost scope that uses it, at the size needed there.
//
//     T = np.empty(N)             for i in map[0:N]:
//     for i in map[0:N]:    =>        T = 2 * A[i]
//         T[i] = 2 * A[i]             B[i] = T + 1
//         B[i] = T[i] + 1
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step shrink;

} // namespace weir::transforms
