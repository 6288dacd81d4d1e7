// RemoveDeadStores(X): drops the writes that nothing reads, and a temporary that is left with none.
//
//     X[:] = 0
//     for i in map[0:N]:    =>    for i in map[0:N]:
//         X[i] = A[i]                 X[i] = A[i]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step remove_dead_stores;

} // namespace weir::transforms
