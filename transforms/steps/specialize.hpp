// Specialize(i, j=4) gives nests a version for calls in which some of their loops are short. That
// version keeps the names, and other steps may count on its limits.
//
//     for i, j in map[0:N, 0:M]:   ->    if M <= 4:
//         Y[i] += A[i, j]                    for i, j in map[0:N, 0:M]:
//                                                Y[i] += A[i, j]
//                                        else:
//                                            for i_2, j_2 in map[0:N, 0:M]:
//                                                Y[i_2] += A[i_2, j_2]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step specialize;

} // namespace weir::transforms
