#include "runtime/gpu/sim/memory.hpp"

#include <fmt/format.h>

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace weir::runtime::gpu::sim {

Mapping::Mapping(std::uint64_t bytes) {
  const void* pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) {
    throw std::bad_alloc();
  }
  range_ = Range::at(pages, bytes);
  ::madvise(range_.data(), bytes, MADV_NOHUGEPAGE); // or one touch would cost megabytes
}

Mapping::~Mapping() {
  ::munmap(range_.data(), range_.bytes);
}

Allocation::Allocation(std::uint64_t bytes)
    : mapping_(bytes + (2 * gap)), range_{mapping_.range().begin + gap, bytes},
      filled_((bytes / chunk_bytes) + 1) {}

void Allocation::fill(std::uint64_t chunk) {
  const std::uint64_t offset = chunk * chunk_bytes;
  std::memset(range_.data() + offset, junk, std::min(chunk_bytes, range_.bytes - offset));
  filled_[chunk] = 1;
}

void* Memory::allocate(std::uint64_t bytes) {
  if (bytes > capacity - used_) {
    return nullptr;
  }
  try {
    auto allocation = std::make_unique<Allocation>(bytes);
    const Range range = allocation->range();
    allocations_.emplace(range.begin, std::move(allocation));
    used_ += bytes;
    return range.data();
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void Memory::release(const void* memory) {
  if (const auto node = allocations_.extract(reinterpret_cast<std::uintptr_t>(memory))) {
    used_ -= node.mapped()->range().bytes;
  }
}

Allocation* Memory::nearest(std::uintptr_t address) {
  const auto next = allocations_.upper_bound(address);
  Allocation* above = next == allocations_.end() ? nullptr : next->second.get();
  Allocation* below = next == allocations_.begin() ? nullptr : std::prev(next)->second.get();
  if (above == nullptr || below == nullptr) {
    return above != nullptr ? above : below;
  }
  return below->range().distance(address) <= above->range().distance(address) ? below : above;
}

Allocation* Memory::owner(std::uintptr_t address) {
  Allocation* allocation = nearest(address);
  return allocation != nullptr && allocation->range().distance(address) == 0 ? allocation : nullptr;
}

std::string relation(std::uintptr_t address, Range range) {
  if (address < range.begin) {
    return fmt::format("{} bytes before", range.begin - address);
  }
  if (address == range.end()) {
    return "just past the end of";
  }
  if (address > range.end()) {
    return fmt::format("{} bytes past the end of", address - range.end());
  }
  return fmt::format("at offset {} of", address - range.begin);
}

std::string describe_address(std::uintptr_t address, const Allocation* nearest) {
  if (nearest == nullptr) {
    return fmt::format("at {:#x}, while no device memory is allocated", address);
  }
  const std::string place = fmt::format(
      "{} an allocation of {} bytes", relation(address, nearest->range()), nearest->range().bytes);
  return nearest->surroundings().contains(address) ? place
                                                   : fmt::format("at {:#x}, {}", address, place);
}

} // namespace weir::runtime::gpu::sim
