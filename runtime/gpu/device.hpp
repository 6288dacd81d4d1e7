// One GPU, real or simulated. Every function may be called from any thread.
//
// A fault that the user can mend, such as a missing driver or too little memory, is an InputError
// that names its cause, and the process can go on.
#pragma once

#include "ir/diagnostic.hpp"
#include "ir/machine.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace weir::runtime::gpu {

/// A cudaStream_t or a hipStream_t. Null is the default stream.
using Stream = void*;

// A simulator throws InternalError for a kernel's fault. These two may be the doing of the
// program's author instead, which only the caller can tell.

class StrayAccess : public ir::InternalError {
public:
  using InternalError::InternalError;
};

class DataRace : public ir::InternalError {
public:
  using InternalError::InternalError;
};

/// Kernels that a device has loaded. They keep it alive.
class Kernels {
public:
  Kernels() = default;
  Kernels(const Kernels&) = delete;
  Kernels& operator=(const Kernels&) = delete;
  virtual ~Kernels() = default;

  /// The handle of an `extern "C"` kernel, which lasts as long as this.
  virtual void* find(const std::string& name) const = 0;
};

struct Launch {
  void* kernel;
  std::uint32_t blocks;
  std::uint32_t threads;
  void** arguments; // the address of each
};

/// A point in a stream's work.
class Event {
public:
  Event() = default;
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  virtual ~Event() = default;

  virtual void record(Stream stream) = 0;
  /// Makes the stream's later work wait for that point. The host does not wait.
  virtual void hold(Stream stream) = 0;
  /// The host waits.
  virtual void wait() = 0;
};

/// Host memory that a device reaches with no copy on the way. Its copies wait for the default
/// stream's work and for themselves.
class Pinned {
public:
  Pinned() = default;
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  virtual ~Pinned() = default;

  virtual std::byte* data() = 0;
  virtual void copy_in(void* to, std::uint64_t offset, std::uint64_t bytes) = 0;
  virtual void copy_out(std::uint64_t offset, const void* from, std::uint64_t bytes) = 0;
};

class Device {
public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// "NVIDIA H100 80GB HBM3"
  virtual std::string name() const = 0;
  virtual ir::Gpu description() const = 0;

  /// Kernel text to what `load` takes, which may be kept on disk under a key that holds
  /// `compiler()`.
  virtual std::string compile(const std::string& text) const = 0;
  /// Tells apart all that `compile` depends on besides its text.
  virtual std::string compiler() const = 0;
  virtual std::unique_ptr<Kernels> load(const std::string& binary) = 0;

  /// Aligned to 256 bytes, with any contents; null if the device has too little.
  virtual void* allocate(std::uint64_t bytes) = 0;
  /// No work that uses the memory may be pending. It never throws.
  virtual void release(void* memory) noexcept = 0;
  /// Whether the address is in this device's memory, whoever allocated it.
  virtual bool holds(const void* address) = 0;
  virtual std::unique_ptr<Pinned> allocate_pinned(std::uint64_t bytes) = 0;

  /// The host's memory may be changed as soon as this returns.
  virtual void copy_in(void* to, const void* from, std::uint64_t bytes, Stream stream) = 0;
  /// Waits for the stream's work and for the copy.
  virtual void copy_out(void* to, const void* from, std::uint64_t bytes, Stream stream) = 0;
  virtual void clear(void* memory, std::uint64_t bytes, Stream stream) = 0;
  virtual void launch(const Launch& launch, Stream stream) = 0;
  virtual void wait(Stream stream) = 0;
  /// Waits for the work of every stream.
  virtual void wait_for_all() = 0;
  virtual std::unique_ptr<Event> make_event() = 0;
};

/// The first device of the platform, opened once for the process.
std::shared_ptr<Device> real_device(ir::Gpu::Platform platform);

/// Runs the kernel text on this CPU, with memory of its own and that GPU's warps and limits. There
/// is one for each architecture in a process, and they all share their memory.
std::shared_ptr<Device> simulated_device(const ir::Gpu& gpu);

/// "sm_90" or "gfx90a".
std::string_view usual_architecture(ir::Gpu::Platform platform);

/// Takes "sm_90", "gfx90a" and so on. "native" is the real device's, and without one the usual one.
/// Throws InputError for an architecture that is unknown or not the platform's.
ir::Gpu describe_gpu(ir::Gpu::Platform platform, std::string_view arch = "native");

} // namespace weir::runtime::gpu
