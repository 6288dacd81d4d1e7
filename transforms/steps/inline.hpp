// Inline(T): recomputes a temporary where it is read.
//
//     for i in map[0:N]:
//         T[i] = 2 * A[i]           =>    for j in map[0:N - 1]:
//     for j in map[0:N - 1]:                  B[j] = 2 * A[j] + 2 * A[j + 1]
//         B[j] = T[j] + T[j + 1]
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step inline_temporary;

/// Leaves the temporary and its other readers. The first reader must not also write it.
ir::Program inline_into_first_reader(const ir::Program& program, const std::string& temporary);

} // namespace weir::transforms
