#include "runtime/gpu/sim/grid.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/gpu/sim/monitor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <span>
#include <utility>

namespace weir::runtime::gpu::sim {
namespace {

enum class State : std::uint8_t { Ready, Spinning, InWarp, AtBarrier, Finished };

struct Thread {
  State state = State::Ready;
  /// Only one that has had to wait has a fiber to itself.
  Fiber* fiber = nullptr;
  Site site{};
  Collective collective{};
  void* operands = nullptr;
};

bool wait_together(const Thread& a, const Thread& b) {
  return a.state == b.state && a.site.code == b.site.code &&
         (a.state != State::InWarp || a.collective.needed == b.collective.needed);
}

std::string whereabouts(const Thread& thread) {
  switch (thread.state) {
  case State::InWarp:
    return fmt::format("waits at the {} on line {}", thread.collective.name, thread.site.line);
  case State::AtBarrier:
    return fmt::format("waits at the barrier on line {}", thread.site.line);
  case State::Finished:
    return "has left the kernel";
  default:
    return "spins on an atomic";
  }
}

/// A block runs in rounds. In each, every thread that can runs until it must wait, and then those
/// that have all arrived somewhere are released.
class Grid {
public:
  Grid(const Kernel& kernel, const Launch& launch, int warp, Memory& memory,
       std::deque<Fiber>& fibers)
      : kernel_(kernel), hooks_(*kernel.hooks), arguments_(launch.arguments), warp_(warp),
        monitor_(kernel, memory), fibers_(fibers), threads_(launch.threads), lanes_(warp) {
    hooks_ = {.thread = 0,
              .block = 0,
              .threads = launch.threads,
              .blocks = launch.blocks,
              .warp = static_cast<unsigned>(warp),
              .self = this,
              .load = access<&Monitor::load>,
              .peek = access<&Monitor::peek>,
              .store = access<&Monitor::store, true>,
              .update = access<&Monitor::update, true>,
              .compare_and_swap = hook<&Grid::compare_and_swap>,
              .exchange = hook<&Grid::exchange>,
              .fence = hook<&Grid::fence>,
              .barrier = hook<&Grid::barrier>,
              .join_warp = hook<&Grid::join_warp>};
  }

  void run() {
    for (hooks_.block = 0; hooks_.block < hooks_.blocks; ++hooks_.block) {
      monitor_.begin_block();
      start_threads();
      while (release()) {
        resume_threads();
      }
    }
  }

private:
  /// Rounds between two looks for a deadlock: a multiple of every short period.
  static constexpr std::uint64_t patience = 840;

  // On the caller's stack.

  void start_threads() {
    started_ = 0;
    finished_ = 0;
    idle_rounds_ = 0;
    for (std::size_t used = 0; started_ < threads_.size(); ++used) {
      fiber_ =
          used < fibers_.size() ? &fibers_[used] : &fibers_.emplace_back(used, kernel_.stack_bytes);
      fiber_->start(hook<&Grid::run_new_threads>, this);
      pass_on_failure();
    }
  }

  void resume_threads() {
    for (hooks_.thread = 0; hooks_.thread < threads_.size(); ++hooks_.thread) {
      if (current().state == State::Ready) {
        fiber_ = current().fiber;
        fiber_->resume();
        pass_on_failure();
      }
    }
  }

  void pass_on_failure() const {
    if (failure_) {
      try {
        std::rethrow_exception(failure_);
      } catch (const Fault& fault) {
        switch (fault.kind) {
        case Fault::Kind::Stray:
          fail<StrayAccess>(current(), fault.what());
        case Fault::Kind::Race:
          fail<DataRace>(current(), fault.what());
        case Fault::Kind::Misaligned:
          fail(current(), fault.what());
        }
      }
    }
  }

  template <class Error = ir::InternalError>
  [[noreturn]] void fail(const Thread& thread, std::string_view what) const {
    throw Error(fmt::format("the simulator stopped kernel '{}', block {}, thread {}: {}",
                            kernel_.name, hooks_.block, number(thread), what));
  }

  [[noreturn]] void fail_to_meet(const Thread& thread, const Thread& absent,
                                 std::string_view what) const {
    fail(thread, fmt::format("{}: it {}, but thread {} {}", what, whereabouts(thread),
                             number(absent), whereabouts(absent)));
  }

  /// False when the block has ended.
  bool release() {
    if (finished_ == threads_.size()) {
      return false;
    }
    bool moved = false;
    for (const Thread& thread : threads_) {
      moved |= thread.state == State::InWarp && release_lanes(thread);
    }
    if (!release_spinners() && !moved) {
      release_barrier();
    }
    return true;
  }

  std::span<Thread> warp_of(const Thread& thread) {
    const std::size_t first = number(thread) / warp_ * warp_;
    return std::span(threads_).subspan(first, std::min(warp_, threads_.size() - first));
  }

  /// One that the thread's collective needs, and that is not there.
  const Thread* missing_lane(const Thread& thread) {
    for (const Thread& lane : warp_of(thread)) {
      if (is_needed(lane, thread.collective) && !wait_together(thread, lane)) {
        return &lane;
      }
    }
    return nullptr;
  }

  bool is_needed(const Thread& lane, const Collective& collective) const {
    return (collective.needed >> (number(lane) % warp_) & 1) != 0;
  }

  bool release_lanes(const Thread& thread) {
    const std::span<Thread> warp = warp_of(thread);
    const Collective collective = thread.collective;
    if (missing_lane(thread) != nullptr) {
      return false;
    }
    std::ranges::fill(lanes_, nullptr);
    std::ranges::transform(warp, lanes_.begin(), [&](const Thread& lane) {
      return wait_together(thread, lane) ? lane.operands : nullptr;
    });
    if (!collective.combine(lanes_.data(), static_cast<int>(warp_))) {
      fail(thread, fmt::format("part of a warp is missing: the {} on line {} reaches beyond the {} "
                               "lanes that there are",
                               collective.name, thread.site.line,
                               warp_ - std::ranges::count(lanes_, nullptr)));
    }
    for (std::size_t lane = 0; lane < warp.size(); ++lane) {
      if (lanes_[lane] != nullptr) {
        warp[lane].state = State::Ready;
      }
    }
    return true;
  }

  bool release_spinners() {
    const auto spinner = std::ranges::find(threads_, State::Spinning, &Thread::state);
    if (spinner == threads_.end()) {
      return false;
    }
    if (++idle_rounds_ % patience == 0 && repeats_itself()) {
      fail(*spinner, "a deadlock: it spins on an atomic, and no thread that can run changes it");
    }
    for (Thread& thread : threads_) {
      if (thread.state == State::Spinning) {
        thread.state = State::Ready;
      }
    }
    return true;
  }

  /// Whether memory and every thread are as they were at the last look. A loop that merely fails
  /// many atomics is not: its counter is on its stack.
  bool repeats_itself() {
    std::size_t now = 0;
    for (const Thread& thread : threads_) {
      now = (now * 31) + (thread.state == State::Finished ? 0 : thread.fiber->fingerprint());
    }
    return std::exchange(fingerprint_, now) == now && idle_rounds_ > patience;
  }

  /// Nothing else can move, so it is this or a fault.
  void release_barrier() {
    if (const auto stuck = std::ranges::find(threads_, State::InWarp, &Thread::state);
        stuck != threads_.end()) {
      fail_to_meet(*stuck, *missing_lane(*stuck), "part of a warp is missing");
    }
    const Thread& first = *std::ranges::find(threads_, State::AtBarrier, &Thread::state);
    const auto is_absent = [&](const Thread& other) { return !wait_together(first, other); };
    if (const auto absent = std::ranges::find_if(threads_, is_absent); absent != threads_.end()) {
      fail_to_meet(first, *absent, "a divergent barrier");
    }
    for (Thread& thread : threads_) {
      thread.state = State::Ready;
    }
    last_vote_ = std::exchange(vote_, false);
    monitor_.pass_barrier();
  }

  // On a fiber.

  /// No exception can pass through compiled code, so a fiber that has one is left for good.
  template <auto member, typename Result, typename... Arguments>
  static Result hook(void* self, Arguments... arguments) {
    Grid& grid = *static_cast<Grid*>(self);
    try {
      return (grid.*member)(arguments...);
    } catch (...) {
      grid.failure_ = std::current_exception();
    }
    grid.fiber_->abandon();
  }

  template <auto check, bool writes = false>
  static void access(void* self, const void* address, Word bytes) {
    const Range range = Range::at(address, bytes);
    if (!static_cast<Grid*>(self)->fiber_->stack().contains(range.begin) && bytes != 0) {
      hook<&Grid::monitor<check, writes>, void>(self, range);
    }
  }

  template <auto check, bool writes>
  void monitor(Range range) {
    (monitor_.*check)(range);
    if (writes) {
      idle_rounds_ = 0;
    }
  }

  /// Threads that never wait follow each other on one fiber.
  void run_new_threads() {
    while (started_ < threads_.size()) {
      hooks_.thread = started_++;
      current().state = State::Ready;
      kernel_.entry.run(arguments_);
      monitor_.settle();
      current().state = State::Finished;
      ++finished_;
    }
  }

  void wait(State state, Site site) {
    monitor_.settle();
    current().state = state;
    current().site = site;
    current().fiber = fiber_;
    fiber_->suspend();
  }

  Word compare_and_swap(void* address, Word bytes, Word expected, Word desired) {
    const Word old = monitor_.compare_and_swap(Range::at(address, bytes), expected, desired);
    give_way_unless(old == expected);
    return old;
  }

  Word exchange(void* address, Word bytes, Word value) {
    const Word old = monitor_.exchange(Range::at(address, bytes), value);
    give_way_unless(old != value);
    return old;
  }

  /// A thread whose atomic did nothing may be waiting for another.
  void give_way_unless(bool made_progress) {
    if (made_progress) {
      idle_rounds_ = 0;
    } else {
      wait(State::Spinning, {});
    }
  }

  void fence() { monitor_.fence(); }

  bool barrier(Site site, bool vote) {
    vote_ |= vote;
    wait(State::AtBarrier, site);
    return last_vote_;
  }

  void join_warp(Site site, Collective collective, void* operands) {
    if (collective.needed != 0 && !is_needed(current(), collective)) {
      fail(current(), fmt::format("it calls the {} on line {}, whose mask leaves it out",
                                  collective.name, site.line));
    }
    current().collective = collective;
    current().operands = operands;
    wait(State::InWarp, site);
  }

  Thread& current() { return threads_[hooks_.thread]; }
  const Thread& current() const { return threads_[hooks_.thread]; }
  std::size_t number(const Thread& thread) const { return &thread - threads_.data(); }

  const Kernel& kernel_;
  Hooks& hooks_;
  void** arguments_;
  std::size_t warp_;
  Monitor monitor_;
  std::deque<Fiber>& fibers_;
  Fiber* fiber_ = nullptr;
  std::vector<Thread> threads_;
  std::vector<void*> lanes_;
  unsigned started_ = 0;
  unsigned finished_ = 0;
  /// Rounds with a spinning thread since memory last changed.
  std::uint64_t idle_rounds_ = 0;
  std::size_t fingerprint_ = 0;
  bool vote_ = false;
  bool last_vote_ = false;
  std::exception_ptr failure_;
};

} // namespace

void run_grid(const Kernel& kernel, const Launch& launch, int warp, Memory& memory,
              std::deque<Fiber>& fibers) {
  if (std::ranges::any_of(fibers,
                          [&](const Fiber& fiber) { return fiber.bytes() < kernel.stack_bytes; })) {
    fibers.clear();
  }
  Grid(kernel, launch, warp, memory, fibers).run();
}

} // namespace weir::runtime::gpu::sim
