// Lets the lanes of complex buffers take the order in which interleaved numbers are cheapest to
// part.
//
// Shuffles within blocks of 16 bytes are cheap, and those across them are not. The cheap ones turn
// r0 i0 r1 i1 and r2 i2 r3 i3 into r0 r2 r1 r3 and i0 i2 i1 i3. Where buffers are only ever used a
// whole vector at a time, that order can last from the copy in to the copy out:
//
//     B_local[k, lane] = B[k, j + lane]    ->    B_local[k, lane] = B[k, j + (0, 2, 1, 3)[lane]]
//     C[i, j + lane] = C_local[i, lane]          C[i, j + (0, 2, 1, 3)[lane]] = C_local[i, lane]
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// For a block that has been strip-mined.
ir::Block reorder_lanes(const ir::Block& block, const ir::Context& context);

} // namespace weir::codegen
