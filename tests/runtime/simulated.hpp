// Runs kernel text on a simulated GPU.
#pragma once

#include "runtime/gpu/device.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace weir::test {

inline const ir::Gpu nvidia{ir::Gpu::Platform::Cuda, "sm_90", 32};
inline const ir::Gpu amd{ir::Gpu::Platform::Hip, "gfx90a", 64};

template <typename T>
class DeviceArray {
public:
  /// Leaves the memory as it was allocated.
  explicit DeviceArray(std::size_t size)
      : size_(size), data_(static_cast<T*>(device_->allocate(size * sizeof(T)))) {}
  DeviceArray(std::size_t size, T value) : DeviceArray(std::vector<T>(size, value)) {}
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    device_->copy_in(data_, values.data(), size_ * sizeof(T), nullptr);
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { device_->release(data_); }

  T* data() const { return data_; }

  std::vector<T> values() const {
    std::vector<T> result(size_);
    device_->copy_out(result.data(), data_, size_ * sizeof(T), nullptr);
    return result;
  }

private:
  std::shared_ptr<runtime::gpu::Device> device_ = runtime::gpu::simulated_device(nvidia);
  std::size_t size_;
  T* data_;
};

/// One kernel, named `kernel`. Its body starts on line 2, and may use `t` and `b` for the thread
/// and the block, and `warp` and `shuffle(value, distance)` on either platform.
class SimulatedKernel {
public:
  SimulatedKernel(const ir::Gpu& gpu, std::string_view parameters, std::string_view body,
                  int bound = 1024)
      : device_(runtime::gpu::simulated_device(gpu)) {
    const bool is_cuda = gpu.platform == ir::Gpu::Platform::Cuda;
    kernels_ = device_->load(device_->compile(
        fmt::format("#define shuffle(v, d) {}\nnamespace weir {{\n#line 1\n"
                    "extern \"C\" __global__ void __launch_bounds__({}) kernel({}) {{ "
                    "const int warp = {}, t = threadIdx.x, b = blockIdx.x;\n{}\n}}\n}}\n",
                    is_cuda ? "__shfl_xor_sync(0xffffffff, v, d)" : "__shfl_xor(v, d)", bound,
                    parameters, gpu.warp, body)));
  }

  template <typename... Arguments>
  void operator()(std::uint32_t blocks, std::uint32_t threads, Arguments... arguments) const {
    std::array<void*, sizeof...(Arguments)> addresses{static_cast<void*>(&arguments)...};
    device_->launch({kernels_->find("kernel"), blocks, threads, addresses.data()}, nullptr);
  }

private:
  std::shared_ptr<runtime::gpu::Device> device_;
  std::unique_ptr<runtime::gpu::Kernels> kernels_;
};

} // namespace weir::test
