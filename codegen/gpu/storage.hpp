// Where the arrays of a kernel live: in registers, in shared memory, or in the workspace.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// What lowering may take unasked for one purpose. With no more, shared memory does not limit the
/// blocks that an NVIDIA multiprocessor holds.
inline constexpr std::int64_t spare_shared_bytes = 16 << 10;

bool declares_shared(const ir::Block& block);

/// Settles the arrays that a block's code declares outside its phases. One of storage Register
/// whose elements each belong to one thread becomes that thread's part of it. The others become
/// Shared, so that afterwards every local that is not shared is private.
///
///     R[16 * p + thread % 16]   ->   R[p]
ir::Block distribute_arrays(const ir::Block& block, const ir::Context& context,
                            const ir::Expr& thread);

/// The symbols of a running kernel.
struct Launch {
  ir::Expr block;
  ir::Expr thread;
  int threads;
};

/// An array that is too large for where it was declared, and so has a copy for each block, or for
/// each thread, in global memory.
struct Overflow {
  ir::Container original;
  bool is_shared;

  /// For a launch of this many blocks, and at most `workers` threads that use it.
  ir::Container container(const ir::Expr& blocks, const ir::Expr& workers) const;
  /// As a float64.
  ir::Expr bytes_per_block(int threads) const;
};

struct Allotted {
  /// Its own locals include every shared array.
  ir::Block body;
  std::vector<Overflow> overflow;
};

Allotted allot_memory(const ir::Block& block, const Launch& launch);

} // namespace weir::codegen::gpu
