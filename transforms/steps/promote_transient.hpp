// PromoteTransient(T, at=i_tile) declares a temporary further out. The loops in between reuse it,
// so they become sequential.
//
//     for i_tile in map[0:N:4]:              for i_tile in map[0:N:4]:
//         for i in map[i_tile:...]:    ->        T = np.empty(M)
//             T = np.empty(M)                    for i in range(i_tile, ...):
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step promote_transient;

} // namespace weir::transforms
