#include "ir/diagnostic.hpp"
#include "runtime/gpu/device.hpp"
#include "runtime/gpu/library.hpp"

#include <fmt/format.h>

#include <array>
#include <string_view>

namespace weir::runtime::gpu {
namespace {

using enum Platform;

struct Architecture {
  std::string_view name;
  Platform platform;
  int warp = 32;
};

constexpr auto architectures = std::to_array<Architecture>({
    {"sm_70", Cuda},     {"sm_72", Cuda},     {"sm_75", Cuda},     {"sm_80", Cuda},
    {"sm_86", Cuda},     {"sm_87", Cuda},     {"sm_88", Cuda},     {"sm_89", Cuda},
    {"sm_90", Cuda},     {"sm_100", Cuda},    {"sm_103", Cuda},    {"sm_110", Cuda},
    {"sm_120", Cuda},    {"sm_121", Cuda},    {"gfx900", Hip, 64}, {"gfx906", Hip, 64},
    {"gfx908", Hip, 64}, {"gfx90a", Hip, 64}, {"gfx942", Hip, 64}, {"gfx950", Hip, 64},
    {"gfx1030", Hip},    {"gfx1031", Hip},    {"gfx1032", Hip},    {"gfx1100", Hip},
    {"gfx1101", Hip},    {"gfx1102", Hip},    {"gfx1103", Hip},    {"gfx1150", Hip},
    {"gfx1151", Hip},    {"gfx1200", Hip},    {"gfx1201", Hip},
});

ir::Gpu gpu_named(Platform platform, std::string_view arch) {
  std::string known = "native";
  for (const Architecture& each : architectures) {
    if (each.platform != platform) {
      continue;
    }
    if (each.name == arch) {
      return {platform, std::string(arch), each.warp};
    }
    known.append(", ").append(each.name);
  }
  throw ir::InputError(fmt::format("unknown architecture '{}' for {}; choose from {}", arch,
                                   platform_name(platform), known));
}

} // namespace

std::string_view usual_architecture(Platform platform) {
  return platform == Cuda ? "sm_90" : "gfx90a";
}

ir::Gpu describe_gpu(Platform platform, std::string_view arch) {
  if (arch != "native") {
    return gpu_named(platform, arch);
  }
  try {
    return real_device(platform)->description();
  } catch (const ir::InputError&) {
    return gpu_named(platform, usual_architecture(platform));
  }
}

} // namespace weir::runtime::gpu
