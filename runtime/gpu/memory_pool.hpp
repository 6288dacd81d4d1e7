// Device memory that is kept for reuse, since the driver is slow to allocate, and waits for the
// whole device to free.
#pragma once

#include "runtime/gpu/driver.hpp"

#include <cstdint>
#include <list>
#include <mutex>
#include <unordered_map>

namespace weir::runtime::gpu {

/// It keeps at most a quarter of the device's memory idle, and gives back the oldest first.
class MemoryPool {
public:
  explicit MemoryPool(const Driver& driver) : driver_(driver) {}

  /// Null if the device has too little.
  void* allocate(std::uint64_t bytes);
  void release(void* memory) noexcept;

  /// Does work for which the driver needs memory. If there is too little, it gives back all that is
  /// idle, and tries once more.
  auto making_room(const auto& work) {
    try {
      return work();
    } catch (const OutOfMemory&) {
      give_back();
      return work();
    }
  }

private:
  struct Block {
    Driver::Handle memory;
    std::uint64_t bytes;
  };
  using Blocks = std::list<Block>;

  void* reuse(std::uint64_t least, std::uint64_t most);
  void* allocate_new(std::uint64_t bytes);
  void give_back();

  const Driver& driver_;
  std::mutex mutex_;
  Blocks idle_; // the latest released first
  Blocks used_;
  std::unordered_map<void*, Blocks::iterator> used_at_;
  std::uint64_t idle_bytes_ = 0;
};

} // namespace weir::runtime::gpu
