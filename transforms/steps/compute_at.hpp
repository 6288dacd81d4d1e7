// ComputeAt(T, at=i): computes, in each iteration of a loop, the part of a temporary that it reads.
//
//     for j in map[0:N]:                  for i in map[0:N - 1]:
//         T[j] = 2 * A[j]           =>        for j in map[i:i + 2]:
//     for i in map[0:N - 1]:                      T[j - i] = 2 * A[j]
//         B[i] = T[i] + T[i + 1]              B[i] = T[0] + T[1]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step compute_at;

} // namespace weir::transforms
