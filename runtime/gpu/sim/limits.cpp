#include "runtime/gpu/sim/limits.hpp"

#include "ir/diagnostic.hpp"

#include <fmt/format.h>

#include <cstring>
#include <span>

namespace weir::runtime::gpu::sim {
namespace {

std::span<const Parameter> parameters(const Kernel& kernel) {
  return {kernel.entry.parameters, kernel.entry.parameter_count};
}

std::uint64_t parameter_bytes(const Kernel& kernel) {
  std::uint64_t end = 0;
  for (const Parameter& parameter : parameters(kernel)) {
    end += (-end % parameter.alignment) + parameter.bytes;
  }
  return end;
}

std::uint64_t shared_bytes(const Kernel& kernel) {
  std::uint64_t total = 0;
  for (const SharedArray& array : kernel.shared) {
    total += array.range.bytes;
  }
  return total;
}

} // namespace

void check_limits(const Kernel& kernel, const Launch& launch, ir::Gpu::Platform platform) {
  const auto require = [&](std::uint64_t count, std::string_view things, std::uint64_t least,
                           std::uint64_t most, std::string_view whose = "the hardware's limits") {
    if (count < least || count > most) {
      throw ir::InternalError(
          fmt::format("the simulator refused to launch kernel '{}' with {} {}: {} are {} to {}",
                      kernel.name, count, things, whose, least, most));
    }
  };
  require(launch.threads, "threads in a block", 1, ir::Gpu::most_threads);
  require(launch.threads, "threads in a block", 1, kernel.entry.launch_bound, "its launch bounds");
  require(launch.blocks, "blocks", 1, INT32_MAX);
  if (platform == ir::Gpu::Platform::Hip) {
    require(std::uint64_t{launch.blocks} * launch.threads, "threads in all", 1, UINT32_MAX);
  }
  require(shared_bytes(kernel), "bytes of shared memory", 0, ir::Gpu::shared_bytes);
  require(parameter_bytes(kernel), "bytes of parameters", 0, 4096);
}

void check_pointers(const Kernel& kernel, const Launch& launch, Memory& memory) {
  for (std::size_t index = 0; index < parameters(kernel).size(); ++index) {
    std::uintptr_t address = 0;
    if (parameters(kernel)[index].is_pointer) {
      std::memcpy(&address, launch.arguments[index], sizeof address);
    }
    if (address != 0 && memory.owner(address) == nullptr) {
      throw ir::InputError(fmt::format(
          "argument {} of kernel '{}' is not in device memory: it is a host pointer or has been "
          "released, {}",
          index + 1, kernel.name, describe_address(address, memory.nearest(address))));
    }
  }
}

} // namespace weir::runtime::gpu::sim
