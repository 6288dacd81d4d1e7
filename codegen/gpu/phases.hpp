// The loops of a block's code once its iterations are dealt: phases, and unrolled loops.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// A Thread loop over the symbol `thread`, from 0 to `threads`.
ir::Node phase(const ir::Expr& thread, std::int64_t threads, ir::Block body,
               const ir::Location& where);

/// `for index in range(count)`, for the compiler to unroll.
ir::Loop unrolled_loop(std::string index, std::int64_t count, ir::Block body = {});

/// Writes out the unrolled loops that later passes must see through: those whose accesses to global
/// memory could be joined or begun together, and those over the targets of contended updates.
ir::Block write_out_loops(const ir::Block& block);

} // namespace weir::codegen::gpu
