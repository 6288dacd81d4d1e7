// Finds the fastest of several ways to do one job, on a machine whose speed comes and goes.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace weir::driver {

class Stopwatch {
public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Of at least one value.
double lower_median(std::vector<double> values);

struct Entrant {
  /// Does the job about so many times, and gives the seconds that it takes once.
  std::function<double(std::int64_t runs)> time;
  /// Of a first run, which tells how many make a turn.
  double rough_seconds = 0;
};

struct RaceRules {
  /// Long enough for the clock, and for the caches to change hands.
  double turn_seconds = 0;
  /// Between these numbers, the race ends when its time is up or only one entrant is left.
  int fewest_turns = 1;
  int most_turns = 1;
  double seconds = 0;
  /// After three turns, whatever is this many times slower than the best is out.
  double hopeless = 1.3;
};

/// An entrant's seconds for one run, in each turn that it took.
struct Laps {
  std::vector<double> seconds;

  /// The least would be a matter of luck, where the speed of threads comes and goes.
  double median() const;
  /// Its time as a share of the rival's, compared turn by turn.
  double relative_to(const Laps& rival) const;
  /// By how many standard deviations it won more turns against the rival than an equal would.
  double lead_over(const Laps& rival) const;
};

/// Sees the laps after each round of turns, and tells whether the race is to end there.
using Referee = std::function<bool(std::span<const Laps> so_far)>;

/// The entrants take turns, so that all meet the same conditions. The result is in their order.
std::vector<Laps> race(std::span<const Entrant> entrants, const RaceRules& rules,
                       const Referee& calls_off = {});

/// The position of the fastest, among those that finished.
std::size_t winner(std::span<const Laps> results);

} // namespace weir::driver
