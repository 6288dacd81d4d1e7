// Has the tensor cores make the float64 products of a register tile.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// One instruction adds four steps of a sum to two rows and two columns of each lane's results,
/// with the rounding of fused multiply-adds. It serves where a warp forms a grid of 8 by 4, whose
/// rows share the left factors and whose columns share the right ones. The results stay where they
/// are, and each lane reads only a part of the factors.
///
///     for k in unrolled(8):                     for thread in range(32):
///         for thread in range(32):                  for k, i, j in unrolled(2, 1, 3):
///             for i, j in unrolled(2, 6):   ->          left = A[4 * k + thread % 4, ...]
///                 C[i, j] += (A[k, i, thread // 4]      right = B[4 * k + thread % 4, ...]
///                     * B[k, j, thread % 4])            warp product: C[2 * i:2 * i + 2, ...]
///
/// It takes a block's code, with its arrays distributed, and changes nothing on a GPU that lacks
/// the instruction, or would gain nothing by it.
ir::Block use_tensor_cores(const ir::Block& block, const ir::Gpu& gpu, const ir::Expr& thread,
                           Names& names);

} // namespace weir::codegen::gpu
