// The registers and the stack of compiled GPU kernels, as their compilers report them.
#pragma once

#include "runtime/gpu/compiler.hpp"

#include <cstdint>
#include <vector>

namespace weir::test {

/// What one thread of a kernel takes.
struct KernelResources {
  std::string name;
  int registers = 0;
  std::int64_t spilled_bytes = 0;
  /// Spills, and arrays that could not be kept in registers.
  std::int64_t stack_bytes = 0;
};

std::vector<KernelResources> resources_of(const runtime::gpu::Compiled& compiled,
                                          ir::Gpu::Platform platform);

} // namespace weir::test
