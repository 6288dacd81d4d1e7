// The simulated devices' memory.
#pragma once

#include "runtime/gpu/sim/range.hpp"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace weir::runtime::gpu::sim {

/// Pages that cost nothing until they are touched.
class Mapping {
public:
  /// Throws std::bad_alloc.
  explicit Mapping(std::uint64_t bytes);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  Range range() const { return range_; }

private:
  Range range_;
};

class Allocation {
public:
  /// On either side, so that a stray access does not land in another allocation.
  static constexpr std::uint64_t gap = std::uint64_t{1} << 20;

  explicit Allocation(std::uint64_t bytes);

  Range range() const { return range_; }
  /// With the gaps.
  Range surroundings() const { return mapping_.range(); }

  /// Must precede every use of a part: junk is filled in only then.
  void touch(Range part) {
    const std::uint64_t offset = part.begin - range_.begin;
    for (std::uint64_t chunk = offset / chunk_bytes; chunk * chunk_bytes < offset + part.bytes;
         ++chunk) {
      if (filled_[chunk] == 0) {
        fill(chunk);
      }
    }
  }

private:
  static constexpr std::uint64_t chunk_bytes = std::uint64_t{64} << 10;

  void fill(std::uint64_t chunk);

  Mapping mapping_;
  Range range_;
  std::vector<char> filled_;
};

class Memory {
public:
  static constexpr std::uint64_t capacity = std::uint64_t{16} << 30;

  /// Null if there is too little.
  void* allocate(std::uint64_t bytes);
  /// Ignores what is not an allocation.
  void release(const void* memory);

  /// Null if there is none at all.
  Allocation* nearest(std::uintptr_t address);
  /// The allocation that the address is in, or just past. Otherwise null.
  Allocation* owner(std::uintptr_t address);

private:
  std::map<std::uintptr_t, std::unique_ptr<Allocation>> allocations_;
  std::uint64_t used_ = 0;
};

/// "4 bytes past the end of", "at offset 8 of" and so on.
std::string relation(std::uintptr_t address, Range range);

/// "at offset 8 of an allocation of 400 bytes"
std::string describe_address(std::uintptr_t address, const Allocation* nearest);

} // namespace weir::runtime::gpu::sim
