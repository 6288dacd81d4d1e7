// Runs the unrolled iterations of a map side by side through the vector loops in its body. They
// then share loads and stores, and memory serves several rows at once faster than one.
//
//     for i in map[0:N]:  # unrolled by 2      for i in map[0:N - N % 2:2]:
//         s = 0                                    s = 0; s_2 = 0
//         for j in map[0:M]:  # vector     ->      for j in map[0:M]:
//             s += A[i, j] * x[j]                      s += A[i, j] * x[j]
//         y[i] = s                                     s_2 += A[i + 1, j] * x[j]
//                                                  y[i] = s; y[i + 1] = s_2
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

ir::Block jam_unrolled_maps(const ir::Block& block, Names& names);

} // namespace weir::codegen
