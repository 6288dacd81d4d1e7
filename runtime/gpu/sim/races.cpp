#include "runtime/gpu/sim/races.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weir::runtime::gpu::sim {
namespace {

constexpr std::size_t index_of(Access access) {
  return static_cast<std::size_t>(access);
}

/// Which kinds of access must be ordered.
constexpr bool clash[4][4] = {
    // Load, Store, Atomic, LockedLoad
    {false, true, true, false},
    {true, true, true, true},
    {true, true, false, false},
    {false, true, false, false},
};

} // namespace

void Races::Page::refine(unsigned bits) {
  const unsigned split = granule_bits - bits;
  for (std::vector<Stamp>& coarse : stamps) {
    std::vector<Stamp> fine(coarse.size() << split);
    for (std::size_t index = 0; index < fine.size(); ++index) {
      fine[index] = coarse[index >> split];
    }
    coarse = std::move(fine);
  }
  granule_bits = bits;
}

Races::Page& Races::page_at(std::uintptr_t address) {
  const std::uintptr_t number = address >> page_bits;
  auto& recent = recent_[number % recent_.size()];
  if (recent.first != number) {
    recent = {number, &pages_[number]};
  }
  return *recent.second;
}

std::optional<Race> Races::record(Access access, Range range, Space space, unsigned thread) {
  constexpr std::uint64_t page_bytes = std::uint64_t{1} << page_bits;
  const Event event{access, space, thread};
  const auto bits = static_cast<unsigned>(std::countr_zero(range.begin | range.bytes));
  for (std::uintptr_t address = range.begin; address < range.end();) {
    Page& page = page_at(address);
    if (bits < page.granule_bits) {
      page.refine(bits);
    }
    const Range granule{address, std::uint64_t{1} << page.granule_bits};
    const std::size_t index = (address % page_bytes) >> page.granule_bits;
    if (std::optional<Race> race = check(event, page, index, granule)) {
      return race;
    }
    std::vector<Stamp>& stamps = page.stamps[index_of(access)];
    if (stamps.empty()) {
      stamps.resize(page_bytes >> page.granule_bits);
    }
    stamps[index] = merged(event, stamps[index]);
    address = granule.end();
  }
  return std::nullopt;
}

std::optional<Race> Races::check(Event event, const Page& page, std::size_t index, Range granule) {
  bool repeats_a_store = false;
  for (const Access earlier : {Access::Store, Access::Load, Access::Atomic, Access::LockedLoad}) {
    const std::vector<Stamp>& stamps = page.stamps[index_of(earlier)];
    if (stamps.empty() || !clash[index_of(event.access)][index_of(earlier)] ||
        !is_unordered(event, earlier, stamps[index])) {
      continue;
    }
    const Race race{granule.begin, event.access, earlier, other_thread(event, stamps[index])};
    if (event.access == Access::Store && earlier == Access::Store) {
      doubts_.push_back({race, granule.bytes, {}});
      std::memcpy(doubts_.back().before.data(), granule.data(), granule.bytes);
      repeats_a_store = true;
    } else if (!(repeats_a_store && earlier == Access::Load)) {
      return race;
    }
  }
  return std::nullopt;
}

bool Races::is_unordered(Event event, Access earlier, Stamp stamp) const {
  if (stamp.epoch < block_epoch_) {
    return stamp.epoch != 0 && event.space == Space::Global; // shared memory is new in each block
  }
  if (event.access == Access::Load && earlier == Access::Store) {
    // Unordered stores are all of one value, so it is enough to come after one of them.
    return stamp.epoch == epoch_ &&
           (event.thread < stamp.lowest_thread || event.thread > stamp.highest_thread);
  }
  return stamp.earlier_block != 0 || other_thread(event, stamp).has_value();
}

std::optional<unsigned> Races::other_thread(Event event, Stamp stamp) const {
  const unsigned other =
      stamp.lowest_thread != event.thread ? stamp.lowest_thread : stamp.highest_thread;
  return stamp.epoch == epoch_ && other != event.thread ? std::optional(other) : std::nullopt;
}

Races::Stamp Races::merged(Event event, Stamp stamp) const {
  if (stamp.epoch == epoch_) {
    return {epoch_, std::min<unsigned>(stamp.lowest_thread, event.thread),
            std::max<unsigned>(stamp.highest_thread, event.thread), stamp.earlier_block};
  }
  const bool earlier_block = event.space == Space::Global && stamp.epoch != 0 &&
                             (stamp.epoch < block_epoch_ || stamp.earlier_block != 0);
  return {epoch_, event.thread, event.thread, earlier_block};
}

std::optional<Race> Races::judge_stores() {
  for (const auto& [race, bytes, before] : doubts_) {
    if (std::memcmp(before.data(), Range{race.address, bytes}.data(), bytes) != 0) {
      return race;
    }
  }
  doubts_.clear();
  return std::nullopt;
}

} // namespace weir::runtime::gpu::sim
