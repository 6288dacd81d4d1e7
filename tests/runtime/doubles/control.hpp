// How a test steers and questions a stand-in for the CUDA driver or the HIP runtime.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace weir::test::doubles {

enum class Memory : std::uint8_t { Device, OtherDevice, Managed, Pinned };

struct Settings {
  int devices = 2;
  /// Of CUDA or of ROCm.
  int major_version = 0;
  std::size_t device_bytes = std::size_t{1} << 30;
  /// What the kernels of a module take on the device.
  std::size_t module_bytes = 0;
  bool accepts_modules = true;
  /// The call that fails, counted from 1, or 0 for none.
  int failing_call = 0;
};

struct Launched {
  std::string kernel;
  unsigned blocks;
  unsigned threads;
  void* stream;
  void** arguments;

  bool operator==(const Launched&) const = default;
};

struct Record {
  /// The name of each call, in order.
  std::vector<std::string> calls;
  /// The kernels that have run. They compute nothing.
  std::vector<Launched> launches;
  /// Each breach of the documented contract.
  std::vector<std::string> breaches;
};

/// How many there are of "memory", "pinned", "module", "event", "stream" and "context".
using Census = std::map<std::string, int>;

class Control {
public:
  /// Starts a new record. The library must then be initialised again.
  virtual void reset(const Settings& settings) = 0;
  virtual void change(const Settings& settings) = 0;
  virtual Record record() = 0;
  virtual Census census() = 0;
  /// Strikes the breaches from the record.
  virtual void forgive() = 0;
  /// Enqueued work runs only when something waits for it, or now.
  virtual void finish_work() = 0;

  // What a caller does with its own CUDA or HIP code.
  virtual void* make_stream() = 0;
  virtual void* make_memory(Memory kind, std::size_t bytes) = 0;
  virtual void destroy(void* stream_or_memory) = 0;
  /// The device whose context is current on this thread, or -1.
  virtual int current_device() = 0;
  virtual void set_current_device(int device) = 0;

protected:
  ~Control() = default;
};

extern "C" Control* weir_double_control();

} // namespace weir::test::doubles
