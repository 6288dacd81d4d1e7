#include "runtime/gpu/real_device.hpp"

#include "runtime/gpu/compiler.hpp"
#include "runtime/gpu/driver.hpp"
#include "runtime/gpu/memory_pool.hpp"
#include "runtime/gpu/staging.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <utility>

namespace weir::runtime::gpu {
namespace {

std::unique_ptr<Driver> open_driver(const Library& library) {
  return library.platform() == Platform::Cuda ? open_cuda(library) : open_hip(library);
}

/// What a device shares with its kernels and events.
struct Session {
  explicit Session(const Library& library) : driver(open_driver(library)) {}

  std::unique_ptr<Driver> driver;
  MemoryPool pool{*driver};
  Staging staging{*driver};
};

class RealKernels final : public Kernels {
public:
  RealKernels(std::shared_ptr<Session> session, std::string binary)
      : session_(std::move(session)), binary_(std::move(binary)),
        module_(session_->pool.making_room([&] {
          return session_->driver->make(&DriverEntries::load_module, &DriverEntries::unload_module,
                                        binary_.data());
        })) {}

  /// A kernel may still be running, and neither platform promises to wait for it.
  ~RealKernels() override { session_->driver->clean_up(&DriverEntries::wait_for_all); }

  void* find(const std::string& name) const override {
    void* kernel = nullptr;
    session_->pool.making_room([&] {
      session_->driver->call(&DriverEntries::find_kernel, &kernel, module_.get(), name.c_str());
    });
    return kernel;
  }

private:
  std::shared_ptr<Session> session_;
  std::string binary_; // HIP reads it after loading
  Driver::Handle module_;
};

class RealEvent final : public Event {
public:
  explicit RealEvent(std::shared_ptr<const Driver> driver)
      : driver_(std::move(driver)), event_(driver_->make_event()) {}

  void record(Stream stream) override {
    driver_->call(&DriverEntries::record_event, event_.get(), stream);
  }

  void hold(Stream stream) override {
    driver_->call(&DriverEntries::hold_stream, stream, event_.get(), 0U);
  }

  void wait() override { driver_->call(&DriverEntries::wait_for_event, event_.get()); }

private:
  std::shared_ptr<const Driver> driver_;
  Driver::Handle event_;
};

class RealPinned final : public Pinned {
public:
  RealPinned(std::shared_ptr<const Driver> driver, std::uint64_t bytes)
      : driver_(std::move(driver)), memory_(driver_->make(&DriverEntries::allocate_pinned,
                                                          &DriverEntries::free_pinned, bytes, 0U)) {
  }

  std::byte* data() override { return static_cast<std::byte*>(memory_.get()); }

  void copy_in(void* to, std::uint64_t offset, std::uint64_t bytes) override {
    driver_->call(&DriverEntries::copy_in, to, data() + offset, bytes, nullptr);
    driver_->call(&DriverEntries::wait_for_stream, nullptr);
  }

  void copy_out(std::uint64_t offset, const void* from, std::uint64_t bytes) override {
    driver_->call(&DriverEntries::copy_out, data() + offset, from, bytes, nullptr);
    driver_->call(&DriverEntries::wait_for_stream, nullptr);
  }

private:
  std::shared_ptr<const Driver> driver_;
  Driver::Handle memory_;
};

class RealDevice final : public Device {
public:
  explicit RealDevice(const Library& library) : session_(std::make_shared<Session>(library)) {}

  const Driver& driver() const { return *session_->driver; }

  std::string name() const override { return driver().device_name(); }
  ir::Gpu description() const override { return driver().description(); }

  std::string compile(const std::string& text) const override {
    return compile_kernels(text, description()).binary;
  }

  std::string compiler() const override { return compiler_identity(description()); }

  std::unique_ptr<Kernels> load(const std::string& binary) override {
    return std::make_unique<RealKernels>(session_, binary);
  }

  void* allocate(std::uint64_t bytes) override { return session_->pool.allocate(bytes); }
  void release(void* memory) noexcept override { session_->pool.release(memory); }
  bool holds(const void* address) override { return address != nullptr && driver().holds(address); }

  std::unique_ptr<Pinned> allocate_pinned(std::uint64_t bytes) override {
    return std::make_unique<RealPinned>(shared_driver(), bytes);
  }

  void copy_in(void* to, const void* from, std::uint64_t bytes, Stream stream) override {
    session_->staging.copy_in(to, from, bytes, stream);
  }

  void copy_out(void* to, const void* from, std::uint64_t bytes, Stream stream) override {
    session_->staging.copy_out(to, from, bytes, stream);
  }

  void clear(void* memory, std::uint64_t bytes, Stream stream) override {
    if (bytes > 0) {
      driver().call(&DriverEntries::fill, memory, static_cast<unsigned char>(0), bytes, stream);
    }
  }

  /// A kernel's first launch may need memory for its code and its threads' stacks.
  void launch(const Launch& launch, Stream stream) override {
    session_->pool.making_room([&] {
      driver().call(&DriverEntries::launch, launch.kernel, launch.blocks, 1U, 1U, launch.threads,
                    1U, 1U, 0U, stream, launch.arguments, nullptr);
    });
  }

  void wait(Stream stream) override { driver().call(&DriverEntries::wait_for_stream, stream); }
  void wait_for_all() override { driver().call(&DriverEntries::wait_for_all); }

  std::unique_ptr<Event> make_event() override {
    return std::make_unique<RealEvent>(shared_driver());
  }

private:
  std::shared_ptr<const Driver> shared_driver() const { return {session_, &driver()}; }

  std::shared_ptr<Session> session_;
};

/// A failure is not remembered, so a later call tries again.
std::shared_ptr<RealDevice> shared_device(Platform platform) {
  struct Opened {
    std::mutex mutex;
    std::map<Platform, std::shared_ptr<RealDevice>> devices;
  };
  static auto& opened = *new Opened; // never destroyed, for the sake of threads that outlive main
  const std::scoped_lock lock(opened.mutex);
  std::shared_ptr<RealDevice>& device = opened.devices[platform];
  if (device == nullptr) {
    device = std::make_shared<RealDevice>(Library::driver(platform));
  }
  return device;
}

} // namespace

std::shared_ptr<Device> open_device(const Library& library) {
  return std::make_shared<RealDevice>(library);
}

std::shared_ptr<Device> real_device(Platform platform) {
  return shared_device(platform);
}

Tool describe_device(Platform platform) {
  try {
    const Driver& driver = shared_device(platform)->driver();
    return {true,
            fmt::format("{} ({}, {} GiB), {}", driver.device_name(), driver.description().arch,
                        driver.total_memory() >> 30, driver.name())};
  } catch (const ir::InputError& error) {
    return {false, error.message()};
  }
}

} // namespace weir::runtime::gpu
