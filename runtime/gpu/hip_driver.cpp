#include "runtime/gpu/driver.hpp"

#include <fmt/format.h>

#include <string_view>

namespace weir::runtime::gpu {
namespace {

/// HIP has a current device for each thread, where CUDA has a context.
class HipDriver final : public Driver {
public:
  explicit HipDriver(const Library& library) : Driver(library), hip_{library} {
    start();
    HipEntries::Properties properties{};
    checked(hip_.properties, &properties, device());
    const std::string target = properties.arch.data();
    gpu_.arch = target.substr(0, target.find(':')); // code without the features suits them all
    gpu_.warp = properties.warp;
  }

  std::string name() const override {
    return fmt::format("HIP runtime {}.{}", major_version(), version() / 100'000 % 100);
  }

  ir::Gpu description() const override { return gpu_; }

  bool holds(const void* address) const override {
    HipEntries::PointerAttributes attributes{};
    const Status result = hip_.pointer_attributes.call(&attributes, address);
    if (result == status::invalid_value) { // ROCm 5's answer for ordinary host memory
      forget_error();
      return false;
    }
    check(hip_.pointer_attributes.name, result);
    return attributes.is_managed != 0 ||
           (attributes.memory_type == HipEntries::device_memory(major_version()) &&
            attributes.device == device());
  }

private:
  int major_version() const { return version() / 10'000'000; }

  /// The caller's own hipGetLastError should not find what Weir has dealt with.
  void forget_error() const { hip_.take_last_error.call(); }

  std::string reason(Status result) const override {
    forget_error();
    const std::string_view code = hip_.error_name.call(result);
    const std::string_view text = hip_.error_text.call(result);
    return text == code ? std::string(code) : fmt::format("{} ({})", text, code);
  }

  int enter() const override {
    int previous = 0;
    checked(hip_.current_device, &previous);
    if (previous != device()) {
      checked(hip_.set_device, device());
    }
    return previous;
  }

  void leave(int previous) const override {
    if (previous != device()) {
      checked(hip_.set_device, previous);
    }
  }

  HipEntries hip_;
  ir::Gpu gpu_{.platform = Platform::Hip};
};

} // namespace

std::unique_ptr<Driver> open_hip(const Library& library) {
  return std::make_unique<HipDriver>(library);
}

} // namespace weir::runtime::gpu
