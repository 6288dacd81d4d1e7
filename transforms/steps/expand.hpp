// Expand(Y): the library nodes that write Y become their maps.
//
//     Y[:] = np.sum(A, axis=1)    =>    for Y_0 in map[0:N]:
//                                           Y[Y_0] = 0
//                                       for i, k in map[0:N, 0:M]:
//                                           Y[i] += A[i, k]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step expand;

} // namespace weir::transforms
