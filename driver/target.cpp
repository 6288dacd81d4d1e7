#include "driver/target.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/machine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace weir::driver {
namespace {

using Platform = ir::Gpu::Platform;

constexpr std::array<TargetInfo, 6> known_targets{{
    {"cpu", Target::Cpu},
    {"interp", Target::Interpreter},
    {"cuda", Target::Cuda, Platform::Cuda},
    {"hip", Target::Hip, Platform::Hip},
    {"cuda-sim", Target::CudaSimulator, Platform::Cuda, true},
    {"hip-sim", Target::HipSimulator, Platform::Hip, true},
}};

} // namespace

std::span<const TargetInfo> targets() {
  return known_targets;
}

const TargetInfo& info_of(Target target) {
  return *std::ranges::find(known_targets, target, &TargetInfo::target);
}

Target target_named(std::string_view name) {
  const auto* found = std::ranges::find(known_targets, name, &TargetInfo::name);
  if (found == known_targets.end()) {
    std::array<std::string_view, known_targets.size()> names;
    std::ranges::transform(known_targets, names.begin(), &TargetInfo::name);
    throw ir::InputError(
        fmt::format("there is no target {}; choose from {}", name, fmt::join(names, ", ")));
  }
  return found->target;
}

ir::Machine machine_for(Target target, std::string_view arch) {
  const TargetInfo& info = info_of(target);
  if (info.platform) {
    if (info.is_simulated && arch == "native") { // a simulator leaves the real driver alone
      arch = runtime::gpu::usual_architecture(*info.platform);
    }
    ir::Machine machine = runtime::describe_machine();
    machine.gpu = runtime::gpu::describe_gpu(*info.platform, arch);
    return machine;
  }
  if (arch.starts_with("sm_") || arch.starts_with("gfx")) {
    throw ir::InputError(
        fmt::format("{} names a GPU's architecture, which needs the target {}, not {}", arch,
                    arch.starts_with("sm_") ? "cuda" : "hip", info.name));
  }
  return runtime::describe_machine(arch);
}

std::shared_ptr<runtime::gpu::Device> open_device(Target target, const ir::Gpu& gpu) {
  const TargetInfo& info = info_of(target);
  ir::ensure(info.platform == gpu.platform, "a target is opened for a GPU of its own platform");
  if (info.is_simulated) {
    return runtime::gpu::simulated_device(gpu);
  }
  std::shared_ptr<runtime::gpu::Device> device = runtime::gpu::real_device(gpu.platform);
  if (const std::string own = device->description().arch; own != gpu.arch) {
    throw ir::InputError(
        fmt::format("this GPU cannot run code for {}: {} is {}", gpu.arch, device->name(), own));
  }
  return device;
}

} // namespace weir::driver
