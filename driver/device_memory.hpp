// Arrays in a device's memory, and the copies between them and the host's.
#pragma once

#include "driver/view.hpp"
#include "runtime/gpu/device.hpp"

namespace weir::driver {

using runtime::gpu::Device;
using runtime::gpu::Stream;

/// For cleaning up, where a device that has failed runs nothing more and has been reported.
template <class Work>
void ignoring_failure(const Work& work) noexcept {
  try {
    work();
  } catch (...) {
    return;
  }
}

/// Owns a dense array. No work that uses it may be pending when it is destroyed.
class DeviceArray {
public:
  /// Its contents are unspecified. Throws InputError, naming `name` and the size, if the device
  /// has too little memory.
  DeviceArray(std::shared_ptr<Device> device, ir::Type type, Extents shape, std::string_view name);

  Device& device() const { return *memory_.get_deleter().device; }
  View view() const {
    return {.data = memory_.get(), .type = type_, .shape = shape_, .on_device = true};
  }

private:
  struct Release {
    std::shared_ptr<Device> device;
    void operator()(void* memory) const { device->release(memory); }
  };

  std::unique_ptr<void, Release> memory_; // null if there are no elements
  ir::Type type_;
  std::vector<std::int64_t> shape_;
};

/// Throws InputError, naming `name`, unless the elements are in the memory that the view says.
void check_residence(Device& device, const View& view, std::string_view name);

// Between views of one type and shape. The device's is dense, and the host's has any strides.

/// The host's elements may be changed as soon as this returns.
void upload(Device& device, const View& from, const View& to, Stream stream);
/// Waits for the stream's work and for the copy.
void download(Device& device, const View& from, const View& to, Stream stream);

} // namespace weir::driver
