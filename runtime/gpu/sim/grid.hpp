// Runs the threads of one launch, and has them meet at barriers and in warps.
#pragma once

#include "runtime/gpu/device.hpp"
#include "runtime/gpu/sim/fiber.hpp"
#include "runtime/gpu/sim/memory.hpp"
#include "runtime/gpu/sim/program.hpp"

#include <deque>

namespace weir::runtime::gpu::sim {

/// Takes stacks from `fibers`, and makes new ones if they are too few or too small. Stops at the
/// first fault, with an InternalError.
void run_grid(const Kernel& kernel, const Launch& launch, int warp, Memory& memory,
              std::deque<Fiber>& fibers);

} // namespace weir::runtime::gpu::sim
