#include "runtime/gpu/memory_pool.hpp"

#include <algorithm>
#include <bit>

namespace weir::runtime::gpu {
namespace {

constexpr std::uint64_t alignment = 256;
constexpr std::size_t most_idle_blocks = 256;

std::uint64_t round_up(std::uint64_t bytes, std::uint64_t step) {
  return (bytes + step - 1) / step * step;
}

/// There are eight classes to each doubling, so at most an eighth is wasted.
std::uint64_t size_class(std::uint64_t bytes) {
  return round_up(bytes, std::max(alignment, std::bit_floor(bytes) / 8));
}

} // namespace

void* MemoryPool::allocate(std::uint64_t bytes) {
  if (bytes > driver_.total_memory()) {
    return nullptr;
  }
  const std::uint64_t least = round_up(std::max<std::uint64_t>(bytes, 1), alignment);
  const std::uint64_t most = size_class(least);
  if (void* memory = reuse(least, most)) {
    return memory;
  }
  if (void* memory = allocate_new(most)) {
    return memory;
  }
  give_back();
  return allocate_new(least);
}

void MemoryPool::release(void* memory) noexcept {
  Blocks surplus; // freed after the lock is let go
  const std::scoped_lock lock(mutex_);
  const auto found = used_at_.extract(memory);
  if (found.empty()) {
    return;
  }
  const Blocks::iterator block = found.mapped();
  const std::uint64_t most_idle_bytes = driver_.total_memory() / 4;
  if (block->bytes > most_idle_bytes) {
    surplus.splice(surplus.end(), used_, block);
    return;
  }
  idle_.splice(idle_.begin(), used_, block);
  idle_bytes_ += block->bytes;
  while (idle_bytes_ > most_idle_bytes || idle_.size() > most_idle_blocks) {
    idle_bytes_ -= idle_.back().bytes;
    surplus.splice(surplus.end(), idle_, std::prev(idle_.end()));
  }
}

void* MemoryPool::reuse(std::uint64_t least, std::uint64_t most) {
  const std::scoped_lock lock(mutex_);
  const auto block = std::ranges::find_if(
      idle_, [&](const Block& each) { return least <= each.bytes && each.bytes <= most; });
  if (block == idle_.end()) {
    return nullptr;
  }
  used_at_.emplace(block->memory.get(), block);
  used_.splice(used_.begin(), idle_, block);
  idle_bytes_ -= block->bytes;
  return block->memory.get();
}

void* MemoryPool::allocate_new(std::uint64_t bytes) {
  try {
    Block block{driver_.make(&DriverEntries::allocate, &DriverEntries::free, bytes), bytes};
    void* memory = block.memory.get();
    const std::scoped_lock lock(mutex_);
    used_.push_front(std::move(block));
    used_at_.emplace(memory, used_.begin());
    return memory;
  } catch (const OutOfMemory&) {
    return nullptr;
  }
}

void MemoryPool::give_back() {
  const std::scoped_lock lock(mutex_); // held, so that no thread gives up before the memory is free
  idle_.clear();
  idle_bytes_ = 0;
}

} // namespace weir::runtime::gpu
