#include "fft/search.hpp"

#include "fft/refuse.hpp"
#include "fft/specialise.hpp"
#include "fft/team.hpp"
#include "transforms/dft/estimate.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace weir::fft {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t most_candidates = 10;
/// A turn is long enough for the clock, and there are enough turns to outlast a disturbance.
constexpr double shortest_turn_seconds = 300e-6;
constexpr int most_turns = 24;
/// The search for a sweep compiles no more after the first time, and times no more after the
/// second.
constexpr double compiling_seconds = 3;
constexpr double timing_seconds = 0.6;
/// Shorter work may be quicker on one thread.
constexpr double surely_threaded_seconds = 100e-6;
/// What is this much slower than the best is out of the race.
constexpr double hopeless = 1.3;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Pages that were never written all read one page, which is never slow, so they are made at once.
/// But an array that reaches very far may be mostly gaps.
std::shared_ptr<std::byte> zeros(std::int64_t bytes) {
  constexpr std::int64_t very_far = std::int64_t{2} << 30;
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (bytes < very_far ? MAP_POPULATE : MAP_NORESERVE);
  void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (memory == MAP_FAILED) {
    refuse("cannot allocate {} bytes to time a transform on", bytes);
  }
  return {static_cast<std::byte*>(memory), [bytes](std::byte* own) { ::munmap(own, bytes); }};
}

/// Arrays like the caller's. They hold zeros, which no number of runs in place can overflow.
class Bench {
public:
  explicit Bench(const Problem& problem) {
    const Reach in = reach_of(problem, Place::Input);
    const Reach out = reach_of(problem, Place::Output);
    const Reach both{std::min(in.begin, out.begin), std::max(in.end, out.end)};
    const auto make = [&](const Reach& reach) {
      const std::int64_t size = bytes(problem.precision);
      return memory_.emplace_back(zeros((reach.end - reach.begin) * size)).get() -
             reach.begin * size;
    };
    arrays_.output = make(problem.in_place ? both : out);
    arrays_.input = problem.in_place ? arrays_.output : make(in);
    arrays_.output_imag = problem.split_output ? make(both) : nullptr;
    arrays_.input_imag = problem.split_input ? make(both) : nullptr;
  }

  /// Of one run.
  double seconds(const Engine& engine, int runs) const {
    const Clock::time_point start = Clock::now();
    for (int run = 0; run < runs; ++run) {
      engine(arrays_);
    }
    return seconds_since(start) / runs;
  }

private:
  std::vector<std::shared_ptr<std::byte>> memory_;
  Arrays arrays_;
};

struct Entrant {
  dft::Recipe recipe;
  Engine engine;
  /// Of a run in each turn so far, in ascending order.
  std::vector<double> times;

  /// The least would be a matter of luck, where the speed of threads comes and goes.
  double seconds() const { return times[(times.size() - 1) / 2]; }
};

void drop_the_hopeless(std::vector<Entrant>& field) {
  const double best = std::ranges::min(field, {}, &Entrant::seconds).seconds();
  std::erase_if(field, [&](const Entrant& entrant) { return entrant.seconds() > hopeless * best; });
}

void take_turn(Entrant& entrant, const Bench& bench) {
  const auto runs = static_cast<int>(std::ceil(shortest_turn_seconds / entrant.times.front()));
  const double seconds = bench.seconds(entrant.engine, runs);
  entrant.times.insert(std::ranges::upper_bound(entrant.times, seconds), seconds);
}

/// They take turns, so that all meet the same conditions.
Entrant winner(std::vector<Entrant> field, const Bench& bench) {
  const Clock::time_point start = Clock::now();
  for (int turn = 0; turn < most_turns && field.size() > 1 && seconds_since(start) < timing_seconds;
       ++turn) {
    for (Entrant& entrant : field) {
      take_turn(entrant, bench);
    }
    if (turn > 1) {
      drop_the_hopeless(field);
    }
  }
  return std::ranges::min(field, {}, &Entrant::seconds);
}

} // namespace

Recipes search(const Problem& problem, const Rounds& rounds, const Options& options) {
  const Bench bench(problem);
  int total = 0;
  for (const Round& round : rounds.rounds) {
    total += static_cast<int>(round.sweeps.size() * most_candidates);
  }
  const auto report = [&](std::size_t done) {
    if (options.progress) {
      options.progress(static_cast<int>(done), total);
    }
  };

  Recipes best;
  for (const Round& round : rounds.rounds) {
    for (const Sweep& sweep : round.sweeps) {
      const Rounds alone{{{round.slices, {sweep}}}, rounds.scratch_reals};
      const Clock::time_point start = Clock::now();
      const auto enter = [&](const dft::Recipe& recipe) {
        Engine engine = specialised_engine(problem, alone, {recipe}, options, Caching::None);
        const double first_run = bench.seconds(engine, 1);
        return Entrant{recipe, std::move(engine), {first_run}};
      };
      std::vector<Entrant> field;
      for (const dft::Recipe& recipe :
           candidates(lines_of(sweep, problem.precision), options.machine, most_candidates)) {
        report(best.size() * most_candidates + field.size());
        field.push_back(enter(recipe));
        if (seconds_since(start) > compiling_seconds) {
          break;
        }
      }
      Entrant fastest = winner(std::move(field), bench);
      if (team_size(options.threads) > 1 && round.slices == 1 &&
          fastest.seconds() < surely_threaded_seconds) {
        dft::Recipe serial = fastest.recipe;
        serial.is_serial = true;
        fastest.times = {fastest.seconds()};
        fastest = winner({fastest, enter(serial)}, bench);
      }
      best.push_back(fastest.recipe);
    }
  }
  report(total);
  return best;
}

} // namespace weir::fft
