// What is checked of a launch before any of its threads runs.
#pragma once

#include "runtime/gpu/device.hpp"
#include "runtime/gpu/sim/memory.hpp"
#include "runtime/gpu/sim/program.hpp"

namespace weir::runtime::gpu::sim {

/// Throws InternalError for a launch that a GPU would refuse.
void check_limits(const Kernel& kernel, const Launch& launch, ir::Gpu::Platform platform);

/// Throws InputError for an argument that is a pointer, not null, and not in device memory.
void check_pointers(const Kernel& kernel, const Launch& launch, Memory& memory);

} // namespace weir::runtime::gpu::sim
