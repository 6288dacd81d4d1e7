// Turns each kernel into the code of one thread, and the host's code that launches it.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// It takes what `separate_host_code` gives. Afterwards a launch is a Block loop from 0 around a
/// Thread loop from 0, whose body is all that a thread does.
ir::Block lower_kernels(const ir::Block& block, const ir::Context& context, const ir::Gpu& gpu,
                        Names& names);

} // namespace weir::codegen::gpu
