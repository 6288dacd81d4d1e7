// Where a program can run, and what stands behind each place: a machine, and perhaps a device.
#pragma once

#include "runtime/gpu/device.hpp"

#include <span>
#include <string_view>

namespace weir::driver {

enum class Target : std::uint8_t { Cpu, Interpreter, Cuda, Hip, CudaSimulator, HipSimulator };

struct TargetInfo {
  std::string_view name;
  Target target;
  std::optional<ir::Gpu::Platform> platform{};
  bool is_simulated = false;
};

std::span<const TargetInfo> targets();
const TargetInfo& info_of(Target target);
/// Throws InputError for an unknown name.
Target target_named(std::string_view name);

/// For a GPU target, `arch` is the GPU's and the CPU is this host. Throws InputError for an
/// architecture that is unknown or not the target's.
ir::Machine machine_for(Target target, std::string_view arch = "native");

/// The device of a GPU target. Throws InputError, naming the cause, if there is none that runs
/// code for this GPU.
std::shared_ptr<runtime::gpu::Device> open_device(Target target, const ir::Gpu& gpu);

} // namespace weir::driver
