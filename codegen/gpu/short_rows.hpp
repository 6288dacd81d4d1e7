// Keeps a block's threads busy on rows whose lengths come from data.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// Where a block's threads would share only ragged loops, and there are many rows, each block takes
/// several. A thread runs a short row alone, and leaves a long one to the whole block.
///
///     for i in blocks[0:N]:              for tile in blocks[0:N:R]:
///         for k in threads[a:b]:   ->        for i in threads[tile:tile + R]:
///             S(i, k)                            if b - a > R: long_rows.append(i)
///                                                else: for k in range(a, b): S(i, k)
///                                            for i in long_rows:
///                                                for k in threads[a:b]: S(i, k)
///
/// It follows `settle_atomics`, so that the analyses see the rows as they were.
ir::Block pack_short_rows(const ir::Block& block, Names& names);

} // namespace weir::codegen::gpu
