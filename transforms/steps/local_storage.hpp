// LocalStorage(X, at=t) keeps what one iteration reads, writes or accumulates in a buffer.
//
//     for t in map[0:N:4]:               for t in map[0:N:4]:
//         for i in map[t:t + 4]:   ->        X_local = np.empty(5)
//             Y[i] = X[i] + X[i + 1]         for X_local_0 in map[t:t + 5]:
//                                                X_local[X_local_0 - t] = X[X_local_0]
//                                            for i in map[t:t + 4]:
//                                                Y[i] = X_local[i - t] + X_local[i - t + 1]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step local_storage;

} // namespace weir::transforms
