// DoubleBuffer(X_local) has a GPU fill a shared buffer for the next iteration during this one.
//
//     for k in range(0, K, 8):                   for k in range(0, K, 8):
//         X_local = np.empty(8)  # shared  ->        X_local = np.empty(8)  # double_shared
//         X_local[:] = X[k:k + 8]                    X_local[:] = X[k:k + 8]
//         ...                                        ...
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step double_buffer;

} // namespace weir::transforms
