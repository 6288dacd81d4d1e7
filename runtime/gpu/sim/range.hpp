// Runs of bytes, and how an address lies to one.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weir::runtime::gpu::sim {

/// What memory holds before it is written: NaN as any float, and -1 as any integer.
inline constexpr int junk = 0xff;

struct Range {
  std::uintptr_t begin = 0;
  std::uint64_t bytes = 0;

  static Range at(const void* address, std::uint64_t bytes) {
    return {reinterpret_cast<std::uintptr_t>(address), bytes};
  }

  std::uintptr_t end() const { return begin + bytes; }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  std::byte* data() const { return reinterpret_cast<std::byte*>(begin); }
  bool contains(std::uintptr_t address) const { return address - begin < bytes; }
  bool contains(Range part) const {
    return part.bytes <= bytes && part.begin - begin <= bytes - part.bytes;
  }
  std::uint64_t distance(std::uintptr_t address) const {
    return address < begin ? begin - address : address < end() ? 0 : address - end();
  }
  bool operator==(const Range&) const = default;
};

} // namespace weir::runtime::gpu::sim
