// Copies between ordinary host memory and a device, through pinned buffers that are reused. The
// device moves one chunk while the host moves the next.
#pragma once

#include "runtime/gpu/device.hpp"
#include "runtime/gpu/driver.hpp"

#include <cstdint>
#include <list>
#include <mutex>

namespace weir::runtime::gpu {

class Staging {
public:
  static constexpr std::uint64_t chunk_bytes = std::uint64_t{2} << 20;
  /// With this many buffers still in flight, a copy waits for the oldest.
  static constexpr std::size_t most_in_flight = 8;

  explicit Staging(const Driver& driver);
  ~Staging();

  /// As `Device`'s.
  void copy_in(void* to, const void* from, std::uint64_t bytes, Stream stream);
  void copy_out(void* to, const void* from, std::uint64_t bytes, Stream stream);

private:
  class Buffer;

  std::unique_ptr<Buffer> take();
  void put_back(std::unique_ptr<Buffer> buffer);

  const Driver& driver_;
  std::mutex mutex_;
  std::list<std::unique_ptr<Buffer>> buffers_; // the oldest first
};

} // namespace weir::runtime::gpu
