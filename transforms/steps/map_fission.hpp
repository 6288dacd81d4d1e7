// MapFission(i): one nest for each statement of the body.
//
//     for i in map[0:N]:          for i in map[0:N]:
//         t = 2 * A[i]      =>        t[i] = 2 * A[i]
//         B[i] = t + 1            for i_2 in map[0:N]:
//                                     B[i_2] = t[i_2] + 1
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step map_fission;

} // namespace weir::transforms
