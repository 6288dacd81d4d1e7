#include "runtime/gpu/driver.hpp"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <cstdlib>

namespace weir::runtime::gpu {
namespace {

constinit std::atomic<bool> exiting = false;

} // namespace

Driver::Handle Driver::make_event() const {
  return make(&DriverEntries::create_event, &DriverEntries::destroy_event, event_without_timing);
}

bool Driver::has_happened(void* event) const {
  Status result = status::success;
  while_current([&] {
    result = entries_.query_event.call(event);
    check(entries_.query_event.name, result == status::not_ready ? status::success : result);
  });
  return result == status::success;
}

void Driver::start() {
  // Without a GPU, HIP's hipInit complains of an invalid device.
  const Status started = entries_.init.call(0);
  check(entries_.init.name, started == status::invalid_device ? status::no_device : started);
  int count = 0;
  checked(entries_.count_devices, &count);
  check(entries_.count_devices.name, count == 0 ? status::no_device : status::success);
  checked(entries_.version, &version_);
  checked(entries_.get_device, &device_, 0);

  std::array<char, 256> text{};
  checked(entries_.device_name, text.data(), static_cast<int>(text.size() - 1), device_);
  device_name_ = text.data();
  std::size_t bytes = 0;
  checked(entries_.total_memory, &bytes, device_);
  total_memory_ = bytes;

  // Handlers run last to first, so this one runs before those that the driver has registered.
  ir::ensure(std::atexit([] { exiting = true; }) == 0, "no room for an exit handler");
}

bool Driver::process_is_exiting() {
  return exiting;
}

void Driver::check(const char* function, Status result) const {
  if (result == status::success) {
    return;
  }
  const std::string message =
      fmt::format("{} failed: {}{}", function, reason(result), advice(result));
  if (result == status::out_of_memory) {
    throw OutOfMemory(message);
  }
  throw ir::InputError(message);
}

std::string Driver::advice(Status result) const {
  const bool cuda = entries_.library.platform() == Platform::Cuda;
  switch (result) {
  case status::out_of_memory:
    return "; there is too little memory: free some, or use smaller arrays";
  case status::stub_library:
    return "; this is the toolkit's stub library: take its folder out of LD_LIBRARY_PATH";
  case status::insufficient_driver:
    return "; the GPU's driver is too old: update it";
  case status::no_device:
    return fmt::format("; there is no {} device: check {}, and {}",
                       platform_name(entries_.library.platform()), cuda ? "nvidia-smi" : "rocminfo",
                       cuda ? "CUDA_VISIBLE_DEVICES" : "HIP_VISIBLE_DEVICES");
  case status::invalid_image:
  case status::no_binary_for_gpu:
    return fmt::format("; the kernels are for another architecture than {}, or too new for {}: "
                       "update the driver, or set {} to an older toolkit",
                       description().arch, name(), cuda ? "CUDA_HOME" : "ROCM_PATH");
  case status::illegal_address:
  case status::launch_failure:
    return "; a kernel has faulted, and this process cannot use the GPU again";
  default:
    return "";
  }
}

} // namespace weir::runtime::gpu
