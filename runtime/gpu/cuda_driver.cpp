#include "runtime/gpu/driver.hpp"

#include <fmt/format.h>

#include <array>

namespace weir::runtime::gpu {
namespace {

/// It uses the primary context, which it shares with the caller's CUDA runtime.
class CudaDriver final : public Driver {
public:
  explicit CudaDriver(const Library& library) : Driver(library), cuda_{library} {
    start();
    gpu_.arch = fmt::format("sm_{}{}", attribute(CudaEntries::capability_major),
                            attribute(CudaEntries::capability_minor));
    checked(cuda_.retain_context, &context_, device());
  }

  ~CudaDriver() override {
    if (!process_is_exiting()) {
      cuda_.release_context.call(device());
    }
  }

  std::string name() const override {
    return fmt::format("CUDA driver {}.{}", version() / 1000, version() % 1000 / 10);
  }

  ir::Gpu description() const override { return gpu_; }

  /// Unlike cuPointerGetAttribute, this call takes any address.
  bool holds(const void* address) const override {
    unsigned type = 0;
    unsigned is_managed = 0;
    int ordinal = 0;
    std::array attributes{CudaEntries::pointer_memory_type, CudaEntries::pointer_is_managed,
                          CudaEntries::pointer_device_ordinal};
    std::array<void*, attributes.size()> values{&type, &is_managed, &ordinal};
    while_current([&] {
      checked(cuda_.pointer_attributes, unsigned{values.size()}, attributes.data(), values.data(),
              address);
    });
    return is_managed != 0 || (type == CudaEntries::device_memory && ordinal == 0);
  }

private:
  int attribute(int which) const {
    int value = 0;
    checked(cuda_.device_attribute, &value, which, device());
    return value;
  }

  std::string reason(Status result) const override {
    const char* code = nullptr;
    const char* text = nullptr;
    if (cuda_.error_name.call(result, &code) != status::success ||
        cuda_.error_text.call(result, &text) != status::success) {
      return fmt::format("error {}", result);
    }
    return fmt::format("{} ({})", text, code);
  }

  /// CUDA keeps a stack of contexts for each thread, so there is nothing to remember.
  int enter() const override {
    checked(cuda_.push_context, context_);
    return 0;
  }

  void leave(int /*previous*/) const override {
    void* popped = nullptr;
    checked(cuda_.pop_context, &popped);
  }

  CudaEntries cuda_;
  ir::Gpu gpu_{.platform = Platform::Cuda, .warp = 32};
  void* context_ = nullptr;
};

} // namespace

std::unique_ptr<Driver> open_cuda(const Library& library) {
  return std::make_unique<CudaDriver>(library);
}

} // namespace weir::runtime::gpu
