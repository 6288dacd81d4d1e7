// The `Device` that a CUDA driver or a HIP runtime gives.
#pragma once

#include "runtime/gpu/device.hpp"
#include "runtime/gpu/library.hpp"
#include "runtime/toolchain.hpp"

#include <memory>

namespace weir::runtime::gpu {

/// The library's first device, with pools of its own. `real_device` shares one for the process.
std::shared_ptr<Device> open_device(const Library& library);

/// As "NVIDIA H100 80GB HBM3 (sm_90, 79 GiB), CUDA driver 13.0", or what is missing.
Tool describe_device(Platform platform);

} // namespace weir::runtime::gpu
