// Keeps memory busy through a batch of small products. Each is read out of order and in bursts,
// which the hardware does not follow.
//
//     for b in range(L):                     for b in range(L):
//         for i_tile in range(0, 12, 6):         for i_tile in range(0, 12, 6):
//             for k in range(12):       ->           for k in range(12):
//                 ... A[b, i, k] ...                     ... A[b, i, k] ...
//                                                        prefetch(A[b + 2, 0, 12 * i_tile + 6 * k])
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// For a loop whose iterations each take the next short slice of every large array, and work on it
/// in register tiles: their sums share the prefetching of later slices. Nothing for any other node.
std::optional<ir::Node> with_later_slices(const ir::Node& node, const ir::Context& context,
                                          const ir::Machine& machine);

} // namespace weir::codegen
