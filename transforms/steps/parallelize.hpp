// Parallelize(j) chooses the loops of a nest that threads share. With `on=block` or `on=thread` it
// chooses those of one level of a GPU, and leaves the other level as it is.
//
//     for i in map[0:N]:           for i in map[0:N]:  # sequential
//         for j in range(M):  ->       for j in map[0:M]:  # parallel
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step parallelize;

} // namespace weir::transforms
