// Kernel text to machine code, by NVRTC or hiprtc. No device is needed.
#pragma once

#include "ir/machine.hpp"
#include "runtime/toolchain.hpp"

#include <string>

namespace weir::runtime::gpu {

struct Compiled {
  std::string binary; // a cubin, or a code object
  std::string log;
};

/// The text is C++17. Arithmetic is IEEE's, but that a multiply and an add may be fused. Throws
/// InputError if the compiler is missing or does not know the architecture, and InternalError if
/// the text is at fault.
Compiled compile_kernels(const std::string& text, const ir::Gpu& gpu);

/// Tells apart all that `compile_kernels` depends on besides its text.
std::string compiler_identity(const ir::Gpu& gpu);

/// As "NVRTC 13.0", or what is missing.
Tool describe_compiler(ir::Gpu::Platform platform);

} // namespace weir::runtime::gpu
