#include "runtime/gpu/sim/monitor.hpp"

#include "runtime/gpu/sim/prelude.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace weir::runtime::gpu::sim {
namespace {

/// Atomics on 8 and 16 bits work on the word around them.
constexpr std::uint64_t word_bytes = 4;

std::string_view noun(Access access) {
  switch (access) {
  case Access::Store:
    return "store";
  case Access::Atomic:
    return "atomic update";
  default:
    return "load";
  }
}

bool is_misaligned(Range range) {
  return range.bytes <= ir::Gpu::vector_bytes && (range.bytes & (range.bytes - 1)) == 0 &&
         (range.begin & (range.bytes - 1)) != 0;
}

bool overhangs(Range array, Range access) {
  return access.bytes == word_bytes && array.contains(access.begin);
}

Word read(Range range) {
  static_assert(std::endian::native == std::endian::little);
  Word value = 0;
  std::memcpy(&value, range.data(), range.bytes);
  return value;
}

} // namespace

void Monitor::begin_block() {
  races_.begin_block();
  locks_.assign(kernel_.hooks->threads, {});
  for (const SharedArray& array : kernel_.shared) {
    std::memset(array.range.data(), junk, array.range.bytes);
  }
}

void Monitor::load(Range range) {
  settle_load();
  if (!is_constant(range)) {
    pending_ = {range, locate(Access::Load, range, true)};
  }
}

void Monitor::peek(Range range) {
  locate(Access::Load, range, true);
}

void Monitor::store(Range range) {
  settle();
  record(holds_a_lock() ? Access::Atomic : Access::Store, range,
         locate(Access::Store, range).space);
}

void Monitor::update(Range range) {
  record(Access::Atomic, range, begin_atomic(range).space);
}

Word Monitor::compare_and_swap(Range range, Word expected, Word desired) {
  const Place place = begin_atomic(range, true);
  const Word old = read(range);
  if (old != expected) {
    return old;
  }
  if (range.bytes > word_bytes) {
    record(Access::Atomic, range, place.space);
  } else {
    // The bytes that keep their values may be other threads', or nobody's.
    for (std::uint64_t offset = 0; offset < range.bytes; ++offset) {
      if (((old ^ desired) >> (8 * offset) & 0xff) != 0) {
        const Range byte{range.begin + offset, 1};
        record(Access::Atomic, byte, locate(Access::Atomic, byte).space);
      }
    }
  }
  std::memcpy(range.data(), &desired, range.bytes);
  if (expected == 0 && desired == 1 && !holds_a_lock()) {
    locks_[kernel_.hooks->thread] = {range.begin};
  }
  return old;
}

Word Monitor::exchange(Range range, Word value) {
  update(range);
  const Word old = read(range);
  std::memcpy(range.data(), &value, range.bytes);
  if (Lock& lock = locks_[kernel_.hooks->thread]; lock.address == range.begin) {
    lock = {};
  }
  return old;
}

void Monitor::fence() {
  settle();
  Lock& lock = locks_[kernel_.hooks->thread];
  lock.is_held = lock.address != 0;
}

void Monitor::settle() {
  settle_load();
  if (races_.has_stores_to_judge()) {
    if (const std::optional<Race> race = races_.judge_stores()) {
      throw racing(*race);
    }
  }
}

void Monitor::settle_load() {
  if (!pending_) {
    return;
  }
  const auto [range, place] = *pending_;
  pending_.reset();
  if (place.overhangs) {
    throw stray(Access::Load, range);
  }
  record(holds_a_lock() ? Access::LockedLoad : Access::Load, range, place.space);
}

Monitor::Place Monitor::begin_atomic(Range range, bool may_overhang) {
  if (pending_ && pending_->range == range) {
    pending_.reset();
  }
  settle();
  return locate(Access::Atomic, range, may_overhang);
}

void Monitor::record(Access access, Range range, Space space) {
  if (const std::optional<Race> race = races_.record(access, range, space, kernel_.hooks->thread)) {
    throw racing(*race);
  }
}

bool Monitor::is_constant(Range range) const {
  return kernel_.constants.contains(range) && nearby_shared(range.begin) == nullptr &&
         memory_.owner(range.begin) == nullptr;
}

std::optional<Monitor::Place> Monitor::find(Range range) {
  for (const SharedArray& array : kernel_.shared) {
    if (array.range.contains(range.begin)) {
      return place_in(array.range, range, Space::Shared);
    }
  }
  Allocation*& recent = recent_[range.begin / Allocation::gap % recent_.size()];
  if (recent == nullptr || !recent->range().contains(range.begin)) {
    recent = memory_.owner(range.begin);
  }
  if (recent == nullptr) {
    return std::nullopt;
  }
  const std::optional<Place> place = place_in(recent->range(), range, Space::Global);
  if (place) {
    recent->touch(range);
  }
  return place;
}

std::optional<Monitor::Place> Monitor::place_in(Range array, Range access, Space space) {
  if (array.contains(access)) {
    return Place{space, false};
  }
  return overhangs(array, access) ? std::optional(Place{space, true}) : std::nullopt;
}

Monitor::Place Monitor::locate(Access access, Range range, bool may_overhang) {
  const std::optional<Place> place = find(range);
  if (!place || (place->overhangs && !may_overhang)) {
    throw stray(access, range);
  }
  if (is_misaligned(range)) {
    throw Fault(Fault::Kind::Misaligned, fmt::format("a misaligned {} of {} bytes {}", noun(access),
                                                     range.bytes, describe(range.begin)));
  }
  return *place;
}

const SharedArray* Monitor::nearby_shared(std::uintptr_t address) const {
  const auto distance = [&](const SharedArray& array) { return array.range.distance(address); };
  const auto nearest = std::ranges::min_element(kernel_.shared, {}, distance);
  return nearest != kernel_.shared.end() && distance(*nearest) <= shared_gap ? &*nearest : nullptr;
}

std::string Monitor::describe(std::uintptr_t address) const {
  if (const SharedArray* array = nearby_shared(address)) {
    return fmt::format("{} the shared array '{}' of {} bytes", relation(address, array->range),
                       array->name, array->range.bytes);
  }
  return describe_address(address, memory_.nearest(address));
}

Fault Monitor::stray(Access access, Range range) const {
  const Allocation* nearest = memory_.nearest(range.begin);
  const bool is_near = nearby_shared(range.begin) != nullptr ||
                       (nearest != nullptr && nearest->surroundings().contains(range.begin));
  return Fault(Fault::Kind::Stray,
               fmt::format("a stray {} of {} bytes {}{}", noun(access), range.bytes,
                           describe(range.begin),
                           is_near ? "" : ": a host pointer, released memory or a wild index"));
}

Fault Monitor::racing(const Race& race) const {
  const std::string other =
      race.thread ? fmt::format("thread {}, with no barrier between them", *race.thread)
                  : "an earlier block";
  return Fault(Fault::Kind::Race,
               fmt::format("a data race: its {} {} meets the {}{} of {}", noun(race.later),
                           describe(race.address), race.later == race.earlier ? "different " : "",
                           noun(race.earlier), other));
}

} // namespace weir::runtime::gpu::sim
