// Where candidates run: first once, to be checked, and then in races.
#pragma once

#include "driver/tune/budget.hpp"
#include "driver/tune/builder.hpp"
#include "driver/tune/reference.hpp"

namespace weir::driver::tuning {

/// A kernel, and about how long its call takes.
struct Timed {
  Kernel kernel;
  double seconds = 0;
};

/// What came of a candidate's first call, which also makes its tables and its workspace.
struct FirstCall {
  enum class End : std::uint8_t { Judged, TooSlow, OutOfMemory };

  End end = End::Judged;
  Verdict verdict{};
  double seconds = 0;
};

class Track {
public:
  /// Calls the baseline twice, and more often if it is quick. The arguments and the budget must
  /// outlive the track.
  Track(const ir::Program& program, const Kernel& baseline, const Arguments& arguments,
        double longest_sum, Budget& budget);

  const Timed& baseline() const { return baseline_; }
  /// Of one call of the baseline, with restoring the arguments.
  double lap_seconds() const { return lap_seconds_; }

  /// Stops a kernel of the builder's that takes far longer than the quickest first call so far.
  FirstCall admit(const Kernel& kernel, Builder& builder);

  /// A short race, which only sifts: each one's time, as a share of the first's.
  std::vector<double> heat(std::span<const Timed> field);
  /// The challenger's share of the holder's time, if it is clearly the faster.
  std::optional<double> duel(const Timed& challenger, const Timed& holder);
  /// The same against the baseline, whose time it takes anew, for as long as the budget lasts.
  std::optional<double> final(const Timed& challenger);

private:
  std::vector<Laps> race(std::span<const Timed> field, const RaceRules& rules,
                         const Referee& calls_off);

  Budget* budget_;
  Stopwatch opening_;
  Timed baseline_;
  Bench bench_;
  /// With restoring the arguments.
  double quickest_first_call_;
  Reference reference_;
  double lap_seconds_ = 0;
  /// More in a row would make the arguments degenerate.
  std::int64_t most_calls_ = 1;
};

} // namespace weir::driver::tuning
