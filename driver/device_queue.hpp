// The work that one state of a kernel gives to a device: the far side of runtime/gpu/calls.hpp.
#pragma once

#include "driver/device_memory.hpp"
#include "runtime/gpu/calls.hpp"

#include <exception>
#include <thread>

namespace weir::driver {

/// Keeps the work in order even if each call comes on another stream, and keeps memory that the
/// work may still use from going back to the device.
class DeviceQueue {
public:
  DeviceQueue(std::shared_ptr<Device> device, std::shared_ptr<const runtime::gpu::Kernels> kernels);
  DeviceQueue(const DeviceQueue&) = delete;
  DeviceQueue& operator=(const DeviceQueue&) = delete;
  ~DeviceQueue();

  /// For generated code, which may use them within `submit`, and may release memory at any time.
  const runtime::gpu::Calls* calls() const { return &calls_; }

  /// Runs `enqueue`, whose work on the stream follows all that was submitted before. If it throws,
  /// none of its work is left pending, and a failure of one of the `calls` is thrown instead.
  void submit(Stream stream, const std::function<void()>& enqueue);

  /// Waits for all that was submitted.
  void finish() noexcept;

private:
  template <auto Member, class... Arguments>
  static bool guarded(void* self, Arguments... arguments) noexcept;

  void allocate(void** memory, std::uint64_t bytes);
  void retire(void* memory);
  void clear(void* memory, std::uint64_t bytes);
  void fetch(void* to, const void* from, std::uint64_t bytes);
  void launch(int kernel, const char* name, std::uint32_t blocks, std::uint32_t threads,
              void** arguments);

  void wait();
  void release_retired() noexcept;

  std::shared_ptr<Device> device_;
  std::shared_ptr<const runtime::gpu::Kernels> kernels_;
  std::vector<void*> handles_; // by the kernel's number
  runtime::gpu::Calls calls_;
  Stream stream_ = nullptr;
  /// One handle, cudaStreamPerThread, names another stream in each thread.
  std::thread::id thread_;
  std::unique_ptr<runtime::gpu::Event> end_of_work_;
  bool is_busy_ = false; // whether that event may lie ahead
  std::vector<void*> retired_;
  std::exception_ptr failure_;
};

} // namespace weir::driver
