// Finds the data races of one launch, in whatever order its threads happen to run.
//
// Blocks run one after another, and barriers cut each into epochs. Two accesses are ordered if one
// thread made both, or if they are in different epochs of one block. So for each byte and each
// kind of access it is enough to remember the last epoch, its threads, and whether an earlier block
// was there too.
#pragma once

#include "runtime/gpu/sim/range.hpp"

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

namespace weir::runtime::gpu::sim {

enum class Access : std::uint8_t { Load, Store, Atomic, LockedLoad };

enum class Space : std::uint8_t { Global, Shared };

struct Race {
  std::uintptr_t address;
  Access later;
  Access earlier;
  /// Who made the earlier access. None for a thread of an earlier block.
  std::optional<unsigned> thread;
};

class Races {
public:
  void begin_block() { block_epoch_ = ++epoch_; }
  void pass_barrier() { ++epoch_; }

  /// To be called before the access is made.
  std::optional<Race> record(Access access, Range range, Space space, unsigned thread);

  /// Threads may store the same value to one place, so a store that meets another is judged here,
  /// after it is made and before the next one.
  std::optional<Race> judge_stores();
  bool has_stores_to_judge() const { return !doubts_.empty(); }

private:
  static constexpr std::size_t kinds = 4;
  static constexpr unsigned page_bits = 12;
  static constexpr unsigned widest_bits = 4;

  struct Stamp {
    std::uint64_t epoch : 43; // 0 for never
    std::uint64_t lowest_thread : 10;
    std::uint64_t highest_thread : 10;
    std::uint64_t earlier_block : 1;
  };

  /// One stamp covers as many bytes as the narrowest access to the page, and a kind of access that
  /// the page has not seen has none.
  struct Page {
    unsigned granule_bits = widest_bits;
    std::array<std::vector<Stamp>, kinds> stamps;

    void refine(unsigned bits);
  };

  struct Event {
    Access access;
    Space space;
    unsigned thread;
  };

  struct Doubt {
    Race race;
    std::uint64_t bytes;
    std::array<std::byte, 1U << widest_bits> before;
  };

  Page& page_at(std::uintptr_t address);
  std::optional<Race> check(Event event, const Page& page, std::size_t index, Range granule);
  bool is_unordered(Event event, Access earlier, Stamp stamp) const;
  std::optional<unsigned> other_thread(Event event, Stamp stamp) const;
  Stamp merged(Event event, Stamp stamp) const;

  std::uint64_t epoch_ = 0;
  std::uint64_t block_epoch_ = 0;
  std::unordered_map<std::uintptr_t, Page> pages_;
  std::array<std::pair<std::uintptr_t, Page*>, 251> recent_{};
  std::vector<Doubt> doubts_;
};

} // namespace weir::runtime::gpu::sim
