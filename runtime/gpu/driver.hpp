// Checked calls to the first device of the CUDA driver or the HIP runtime.
#pragma once

#include "ir/diagnostic.hpp"
#include "runtime/gpu/entries.hpp"

#include <cstdint>
#include <memory>
#include <string>

namespace weir::runtime::gpu {

class OutOfMemory : public ir::InputError {
public:
  using InputError::InputError;
};

/// Each call makes the device current on the calling thread, and then puts back what was. A call
/// that fails throws an InputError with its name and the driver's reason.
class Driver {
public:
  template <typename Signature>
  using Call = Entry<Signature> DriverEntries::*;

  struct Release {
    const Driver* driver;
    Call<Status(void*)> function;
    void operator()(void* handle) const noexcept { driver->clean_up(function, handle); }
  };
  /// Memory, a module or an event. The driver must outlive it.
  using Handle = std::unique_ptr<void, Release>;

  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  const std::string& device_name() const { return device_name_; }
  std::uint64_t total_memory() const { return total_memory_; }
  /// As "CUDA driver 13.0".
  virtual std::string name() const = 0;
  virtual ir::Gpu description() const = 0;
  virtual bool holds(const void* address) const = 0;

  template <typename Signature>
  void call(Call<Signature> function, auto... arguments) const {
    while_current([&] { checked(entries_.*function, arguments...); });
  }

  /// `create` takes the address of the handle first.
  template <typename Signature>
  Handle make(Call<Signature> create, Call<Status(void*)> release, auto... arguments) const {
    Handle owner(nullptr, {this, release});
    while_current([&] {
      void* handle = nullptr;
      checked(entries_.*create, &handle, arguments...);
      owner.reset(handle);
    });
    return owner;
  }

  /// For destructors, which cannot report a failure. It does nothing once the process is exiting.
  template <typename Signature>
  void clean_up(Call<Signature> function, auto... arguments) const noexcept {
    if (!process_is_exiting()) {
      quietly([&] { call(function, arguments...); });
    }
  }

  Handle make_event() const;
  bool has_happened(void* event) const;

protected:
  explicit Driver(const Library& library) : entries_{library} {}

  /// A derived constructor calls this first, as errors need its `reason`.
  void start();
  /// The driver's own exit handlers may then have run, and no call is safe.
  static bool process_is_exiting();

  int device() const { return device_; }
  int version() const { return version_; }

  void check(const char* function, Status result) const;

  template <typename Signature>
  void checked(Entry<Signature> entry, auto... arguments) const {
    check(entry.name, entry.call(arguments...));
  }

  void while_current(const auto& work) const {
    const int previous = enter();
    try {
      work();
    } catch (...) {
      quietly([&] { leave(previous); });
      throw;
    }
    leave(previous);
  }

private:
  virtual std::string reason(Status result) const = 0;
  /// Makes the device current, and returns what `leave` needs to undo that.
  virtual int enter() const = 0;
  virtual void leave(int previous) const = 0;

  static void quietly(const auto& work) noexcept {
    try {
      work();
    } catch (...) { // NOLINT(bugprone-empty-catch): there is nobody to tell
    }
  }

  std::string advice(Status result) const;

  DriverEntries entries_;
  int device_ = 0;
  int version_ = 0;
  std::string device_name_;
  std::uint64_t total_memory_ = 0;
};

std::unique_ptr<Driver> open_cuda(const Library& library);
std::unique_ptr<Driver> open_hip(const Library& library);

} // namespace weir::runtime::gpu
