#include "runtime/gpu/staging.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

namespace weir::runtime::gpu {

/// Pinned memory, and the event that ends the last transfer to or from it.
class Staging::Buffer {
public:
  explicit Buffer(const Driver& driver)
      : driver_(driver), memory_(driver.make(&DriverEntries::allocate_pinned,
                                             &DriverEntries::free_pinned, chunk_bytes, 0U)),
        done_(driver.make_event()) {}

  ~Buffer() {
    if (in_flight_) {
      driver_.clean_up(&DriverEntries::wait_for_event, done_.get());
    }
  }

  bool is_free() {
    in_flight_ = in_flight_ && !driver_.has_happened(done_.get());
    return !in_flight_;
  }

  /// Waits until the host may touch the memory.
  void* memory() {
    if (in_flight_) {
      driver_.call(&DriverEntries::wait_for_event, done_.get());
      in_flight_ = false;
    }
    return memory_.get();
  }

  void send(void* to, std::uint64_t bytes, Stream stream) {
    transfer(&DriverEntries::copy_in, to, memory(), bytes, stream);
  }

  void receive(const void* from, std::uint64_t bytes, Stream stream) {
    transfer(&DriverEntries::copy_out, memory(), from, bytes, stream);
  }

private:
  void transfer(auto copy, void* to, const void* from, std::uint64_t bytes, Stream stream) {
    try {
      driver_.call(copy, to, from, bytes, stream);
      driver_.call(&DriverEntries::record_event, done_.get(), stream);
      in_flight_ = true;
    } catch (const ir::InputError&) {
      // The copy may be under way with no event after it, and the buffer is about to be freed.
      driver_.clean_up(&DriverEntries::wait_for_stream, stream);
      throw;
    }
  }

  const Driver& driver_;
  Driver::Handle memory_;
  Driver::Handle done_;
  bool in_flight_ = false;
};

Staging::Staging(const Driver& driver) : driver_(driver) {}

Staging::~Staging() = default;

void Staging::copy_in(void* to, const void* from, std::uint64_t bytes, Stream stream) {
  for (std::uint64_t start = 0; start < bytes; start += chunk_bytes) {
    const std::uint64_t count = std::min(chunk_bytes, bytes - start);
    std::unique_ptr<Buffer> buffer = take();
    std::memcpy(buffer->memory(), static_cast<const std::byte*>(from) + start, count);
    buffer->send(static_cast<std::byte*>(to) + start, count, stream);
    put_back(std::move(buffer));
  }
}

void Staging::copy_out(void* to, const void* from, std::uint64_t bytes, Stream stream) {
  if (bytes == 0) {
    driver_.call(&DriverEntries::wait_for_stream, stream);
    return;
  }
  const auto count_at = [&](std::uint64_t start) { return std::min(chunk_bytes, bytes - start); };
  const auto request = [&](std::uint64_t start) {
    std::unique_ptr<Buffer> buffer = take();
    buffer->receive(static_cast<const std::byte*>(from) + start, count_at(start), stream);
    return buffer;
  };
  std::unique_ptr<Buffer> buffer = request(0);
  for (std::uint64_t start = 0; start < bytes; start += chunk_bytes) {
    std::unique_ptr<Buffer> next =
        start + chunk_bytes < bytes ? request(start + chunk_bytes) : nullptr;
    std::memcpy(static_cast<std::byte*>(to) + start, buffer->memory(), count_at(start));
    put_back(std::exchange(buffer, std::move(next)));
  }
}

/// A buffer in flight may be behind another stream's work, so it is the last resort.
std::unique_ptr<Staging::Buffer> Staging::take() {
  {
    const std::scoped_lock lock(mutex_);
    auto found = std::ranges::find_if(buffers_, &Buffer::is_free);
    if (found == buffers_.end() && buffers_.size() >= most_in_flight) {
      found = buffers_.begin();
    }
    if (found != buffers_.end()) {
      std::unique_ptr<Buffer> buffer = std::move(*found);
      buffers_.erase(found);
      return buffer;
    }
  }
  return std::make_unique<Buffer>(driver_);
}

void Staging::put_back(std::unique_ptr<Buffer> buffer) {
  const std::scoped_lock lock(mutex_);
  buffers_.push_back(std::move(buffer));
}

} // namespace weir::runtime::gpu
