// The CPU or the GPU of one rank: its memory, and the few things that it does to arrays in it.
#pragma once

#include "driver/kernel.hpp"
#include "fft/buffer.hpp"
#include "fft/distributed/phases.hpp"
#include "fft/distributed/strided.hpp"

#include <map>
#include <mutex>

namespace weir::fft::distributed {

/// The part of a global array that lies in one place.
struct Patch {
  Box box;
  std::byte* data = nullptr;
  Index strides{};
  bool is_far = false;

  /// For a box within its own.
  Strided part(const Box& inner, ir::Type type) const;
};

/// Bytes on the host or on a device. It only grows, and then loses what it held.
class Memory {
public:
  explicit Memory(std::shared_ptr<driver::Device> device) : device_(std::move(device)) {}

  /// Throws InputError if there is no room.
  void reserve(std::int64_t bytes);
  std::byte* data() const;

private:
  std::shared_ptr<driver::Device> device_;
  std::int64_t bytes_ = 0;
  Buffer on_host_;
  std::optional<driver::DeviceArray> on_device_;
};

/// Its work may come from many threads. On a GPU it is only enqueued, on the default stream.
class Processor {
public:
  Processor(const Problem& problem, const fft::Options& options);

  /// Null for a CPU.
  const std::shared_ptr<driver::Device>& device() const { return device_; }

  void copy(ir::Type type, const Strided& from, const Strided& to);
  void clear(ir::Type type, const Strided& to);
  /// The arrays have all the modes of the axis. They are the same, or share nothing. The effort
  /// counts only the first time for such arrays.
  void transform(const AxisSweep& sweep, ir::Type type, const Strided& from, const Strided& to,
                 Effort effort);

private:
  /// The axis, the direction, the type, the shape and both strides, and whether it is in place, and
  /// each end far.
  using Key = std::tuple<std::size_t, bool, ir::Type, Index, Index, Index, bool, bool, bool>;

  std::shared_ptr<const fft::Plan> plan_for(const Key& key, Effort effort);
  const driver::Kernel& copier(ir::Type type);

  Problem problem_;
  fft::Options options_;
  std::shared_ptr<driver::Device> device_;
  std::mutex mutex_;
  std::map<Key, std::shared_ptr<const fft::Plan>> plans_;
  std::map<ir::Type, driver::Kernel> copiers_;
  Memory zero_;
};

} // namespace weir::fft::distributed
