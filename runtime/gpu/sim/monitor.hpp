// Checks the memory accesses of one launch, apart from those to a thread's own stack.
#pragma once

#include "runtime/gpu/sim/memory.hpp"
#include "runtime/gpu/sim/program.hpp"
#include "runtime/gpu/sim/races.hpp"

#include <stdexcept>

namespace weir::runtime::gpu::sim {

/// What the running thread did wrong, as in "a stray store of 4 bytes ...".
struct Fault : std::runtime_error {
  enum class Kind : std::uint8_t { Stray, Misaligned, Race };

  Fault(Kind what_kind, const std::string& text) : runtime_error(text), kind(what_kind) {}

  Kind kind;
};

/// An access is made by the thread that the kernel's hooks name, and may throw Fault.
class Monitor {
public:
  Monitor(const Kernel& kernel, Memory& memory) : kernel_(kernel), memory_(memory) {}

  void begin_block();
  void pass_barrier() { races_.pass_barrier(); }

  /// These four come just before the access.
  void load(Range range);
  /// A volatile load, which may see any value that the place has held, and so never races.
  void peek(Range range);
  void store(Range range);
  void update(Range range);
  /// These two make it, and return the old value.
  Word compare_and_swap(Range range, Word expected, Word desired);
  Word exchange(Range range, Word value);
  void fence();

  /// Judges the accesses that waited for what the thread did next. Call it when the thread stops.
  void settle();

private:
  struct Place {
    Space space;
    /// The access is to an aligned word that begins in the array and ends outside it.
    bool overhangs;
  };

  struct PendingLoad {
    Range range;
    Place place;
  };

  /// A thread takes one by swapping 0 for 1, and then a fence. Without that, it only set a flag.
  struct Lock {
    std::uintptr_t address = 0;
    bool is_held = false;
  };

  bool is_constant(Range range) const;
  static std::optional<Place> place_in(Range array, Range access, Space space);
  std::optional<Place> find(Range range);
  Place locate(Access access, Range range, bool may_overhang = false);
  Place begin_atomic(Range range, bool may_overhang = false);
  void settle_load();
  void record(Access access, Range range, Space space);
  bool holds_a_lock() const { return locks_[kernel_.hooks->thread].is_held; }

  const SharedArray* nearby_shared(std::uintptr_t address) const;
  std::string describe(std::uintptr_t address) const;
  Fault stray(Access access, Range range) const;
  Fault racing(const Race& race) const;

  const Kernel& kernel_;
  Memory& memory_;
  Races races_;
  std::array<Allocation*, 61> recent_{};
  /// The thread's last access, if it was a load. It does not count if it only seeds an atomic.
  std::optional<PendingLoad> pending_;
  /// One for each thread.
  std::vector<Lock> locks_;
};

} // namespace weir::runtime::gpu::sim
