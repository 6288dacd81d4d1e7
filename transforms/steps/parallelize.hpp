// Parallelize(j) chooses the loops of a nest that threads share.
//
//     for i in map[0:N]:           for i in map[0:N]:  # sequential
//         for j in range(M):  ->       for j in map[0:M]:  # parallel
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step parallelize;

} // namespace weir::transforms
