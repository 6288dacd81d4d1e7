// nvcc and hipcc, which make shared libraries of stand-alone GPU code.
#pragma once

#include "ir/machine.hpp"
#include "runtime/toolchain.hpp"

namespace weir::runtime {

/// Looks in $CUDA_HOME or $ROCM_PATH, then on the PATH, then in /usr/local/cuda or /opt/rocm.
Tool describe_gpu_compiler(ir::Gpu::Platform platform);

/// The bytes of the library. It needs no device, and throws InputError without the compiler.
std::string build_gpu_library(const std::string& source, const ir::Gpu& gpu);

} // namespace weir::runtime
