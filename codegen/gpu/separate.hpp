// The code around a nest that runs at once: that of the host around kernels, and that of a block
// around its Thread nests. Both keep the control flow and the scalars that only they write, and
// hand the remaining statements to one GPU thread.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// Afterwards the host touches device memory only to fetch what its control flow reads, and every
/// container that a kernel may write is an array, unless it is the kernel's own.
///
///     s = 0                    kernel: s[0] = 0
///     for i in map[0:N]:       kernel: for i in map[0:N]: s[0] += A[i]
///         s += A[i]      ->    fetch: s_value = s[0]
///     if s > 0: ...            if s_value > 0: ...
ir::Block separate_host_code(const ir::Block& block, Names& names);

/// Afterwards, outside its Thread nests, a block writes only scalars, of which each thread keeps a
/// copy. Those that a nest writes become arrays.
ir::Block separate_block_code(const ir::Block& block, Names& names);

} // namespace weir::codegen::gpu
