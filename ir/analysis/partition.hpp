// Splits loops so that their steady part has no wraps, clamps or guards, and vectorises.
//
//     for i in map[0:N]:                     for i_head in map[0:min(1, N)]:
//         B[i] = A[i - 1 if i > 0    ->          B[i_head] = A[N - 1]
//                  else N - 1]               for i in map[1:N]:
//                                                B[i] = A[i - 1]
#pragma once

#include "ir/context.hpp"

namespace weir::ir {

/// Whether it is a vector loop with as many iterations as lanes.
bool is_one_vector(const Loop& loop);

/// Splits each vectorised or innermost loop into at most three that keep its schedule, so no node
/// is copied more than twice. A short loop of constant extent stays whole, and counts as part of
/// the loop around it; but the guards in a loop of one vector are left to masks. `context` is that
/// of the block's nodes.
Block split_wraps(const Context& context, const Block& block);

} // namespace weir::ir
