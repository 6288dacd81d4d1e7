// Keeps the threads of a block in step.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// Puts a barrier between any two accesses by which different threads may meet in an element, one
/// of them writing it. The context is that of the block's code, which is made of phases.
ir::Block place_barriers(const ir::Block& block, const ir::Context& context,
                         const ir::Expr& thread);

/// A thread whose check fails cannot just leave a kernel that has barriers or shuffles. It skips
/// the rest of its phase instead, and then the whole block leaves.
ir::Block leave_together(const ir::Block& block, Names& names);

} // namespace weir::codegen::gpu
