// A Device that does all its work at once, on the caller's thread.
#include "ir/diagnostic.hpp"
#include "runtime/gpu/device.hpp"
#include "runtime/gpu/sim/grid.hpp"
#include "runtime/gpu/sim/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <mutex>

namespace weir::runtime::gpu {
namespace sim {
namespace {

/// What all simulated devices have in common. One thread uses it at a time.
struct Hardware {
  std::mutex mutex;
  Memory memory;
  std::deque<Fiber> fibers;
};

class SimulatedKernels : public Kernels {
public:
  explicit SimulatedKernels(const std::string& binary) : kernels_(load_program(binary)) {}

  void* find(const std::string& name) const override {
    const auto kernel = std::ranges::find(kernels_, name, &Kernel::name);
    ir::ensure(kernel != kernels_.end(), fmt::format("there is no kernel '{}'", name));
    return const_cast<Kernel*>(&*kernel);
  }

private:
  std::vector<Kernel> kernels_;
};

class PastEvent : public Event {
public:
  void record(Stream /*stream*/) override {}
  void hold(Stream /*stream*/) override {}
  void wait() override {}
};

/// The simulated devices last as long as the process.
class PlainMemory : public Pinned {
public:
  PlainMemory(Device& device, std::uint64_t bytes) : device_(&device), pages_(bytes) {}

  std::byte* data() override { return pages_.range().data(); }

  void copy_in(void* to, std::uint64_t offset, std::uint64_t bytes) override {
    device_->copy_in(to, data() + offset, bytes, nullptr);
  }

  void copy_out(std::uint64_t offset, const void* from, std::uint64_t bytes) override {
    device_->copy_out(data() + offset, from, bytes, nullptr);
  }

private:
  Device* device_;
  Mapping pages_;
};

class SimulatedDevice : public Device {
public:
  SimulatedDevice(ir::Gpu gpu, std::shared_ptr<Hardware> hardware)
      : gpu_(std::move(gpu)), hardware_(std::move(hardware)) {}

  std::string name() const override { return "simulated " + gpu_.arch; }
  ir::Gpu description() const override { return gpu_; }

  std::string compile(const std::string& text) const override {
    return compile_program(text, gpu_.platform);
  }

  std::string compiler() const override { return name() + " " + program_compiler(); }

  std::unique_ptr<Kernels> load(const std::string& binary) override {
    return std::make_unique<SimulatedKernels>(binary);
  }

  void* allocate(std::uint64_t bytes) override {
    const std::scoped_lock lock(hardware_->mutex);
    return hardware_->memory.allocate(bytes);
  }

  void release(void* memory) noexcept override {
    const std::scoped_lock lock(hardware_->mutex);
    hardware_->memory.release(memory);
  }

  bool holds(const void* address) override {
    const std::scoped_lock lock(hardware_->mutex);
    return hardware_->memory.owner(reinterpret_cast<std::uintptr_t>(address)) != nullptr;
  }

  std::unique_ptr<Pinned> allocate_pinned(std::uint64_t bytes) override {
    return std::make_unique<PlainMemory>(*this, bytes);
  }

  void copy_in(void* to, const void* from, std::uint64_t bytes, Stream /*stream*/) override {
    if (bytes != 0) {
      const std::scoped_lock lock(hardware_->mutex);
      require_host(from, "the source of a copy to the device");
      touch(Range::at(to, bytes), "the target of a copy to the device");
      std::memcpy(to, from, bytes);
    }
  }

  void copy_out(void* to, const void* from, std::uint64_t bytes, Stream /*stream*/) override {
    if (bytes != 0) {
      const std::scoped_lock lock(hardware_->mutex);
      require_host(to, "the target of a copy to the host");
      touch(Range::at(from, bytes), "the source of a copy to the host");
      std::memcpy(to, from, bytes);
    }
  }

  void clear(void* memory, std::uint64_t bytes, Stream /*stream*/) override {
    if (bytes != 0) {
      const std::scoped_lock lock(hardware_->mutex);
      touch(Range::at(memory, bytes), "the target of a fill");
      std::memset(memory, 0, bytes);
    }
  }

  void launch(const Launch& launch, Stream /*stream*/) override {
    const auto& kernel = *static_cast<const Kernel*>(launch.kernel);
    const std::scoped_lock lock(hardware_->mutex);
    check_limits(kernel, launch, gpu_.platform);
    check_pointers(kernel, launch, hardware_->memory);
    run_grid(kernel, launch, gpu_.warp, hardware_->memory, hardware_->fibers);
  }

  void wait(Stream /*stream*/) override {}
  void wait_for_all() override {}
  std::unique_ptr<Event> make_event() override { return std::make_unique<PastEvent>(); }

private:
  void require_host(const void* pointer, std::string_view role) const {
    if (hardware_->memory.owner(reinterpret_cast<std::uintptr_t>(pointer)) != nullptr) {
      throw ir::InputError(fmt::format("{} is in device memory", role));
    }
  }

  void touch(Range range, std::string_view role) const {
    Allocation* allocation = hardware_->memory.owner(range.begin);
    if (allocation == nullptr) {
      throw ir::InputError(fmt::format("{} is not in device memory", role));
    }
    if (!allocation->range().contains(range)) {
      throw ir::InputError(fmt::format("{} is too short for {} bytes: it is {}", role, range.bytes,
                                       describe_address(range.begin, allocation)));
    }
    allocation->touch(range);
  }

  ir::Gpu gpu_;
  std::shared_ptr<Hardware> hardware_;
};

} // namespace
} // namespace sim

std::shared_ptr<Device> simulated_device(const ir::Gpu& gpu) {
  static const auto hardware = std::make_shared<sim::Hardware>();
  static std::mutex mutex;
  static std::map<std::tuple<ir::Gpu::Platform, std::string, int>, std::shared_ptr<Device>> devices;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Device>& device = devices[{gpu.platform, gpu.arch, gpu.warp}];
  if (!device) {
    device = std::make_shared<sim::SimulatedDevice>(gpu, hardware);
  }
  return device;
}

} // namespace weir::runtime::gpu
