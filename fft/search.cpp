#include "fft/search.hpp"

#include "driver/race.hpp"
#include "fft/refuse.hpp"
#include "fft/specialise.hpp"
#include "fft/team.hpp"
#include "transforms/dft/estimate.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace weir::fft {
namespace {

constexpr std::size_t most_candidates = 10;
/// The search for a sweep compiles no more after this time.
constexpr double compiling_seconds = 3;
/// There are enough turns to outlast a disturbance.
constexpr driver::RaceRules rules{.turn_seconds = 300e-6, .most_turns = 24, .seconds = 0.6};
/// Shorter work may be quicker on one thread.
constexpr double surely_threaded_seconds = 100e-6;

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
  double seconds(const Engine& engine, std::int64_t runs) const {
    const driver::Stopwatch watch;
    for (std::int64_t run = 0; run < runs; ++run) {
      engine(arrays_);
    }
    return watch.seconds() / static_cast<double>(runs);
  }

private:
  std::vector<std::shared_ptr<std::byte>> memory_;
  Arrays arrays_;
};

struct Contender {
  dft::Recipe recipe;
  driver::Entrant entrant;
};

/// The winner, with its median for its rough time.
Contender fastest_of(std::vector<Contender> field) {
  std::vector<driver::Entrant> entrants(field.size());
  std::ranges::transform(field, entrants.begin(), &Contender::entrant);
  const std::vector<driver::Laps> results = driver::race(entrants, rules);
  const std::size_t first = driver::winner(results);
  field[first].entrant.rough_seconds = results[first].median();
  return field[first];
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
      const driver::Stopwatch watch;
      const auto enter = [&](const dft::Recipe& recipe) {
        const Engine engine = specialised_engine(problem, alone, {recipe}, options, Caching::None);
        const auto time = std::bind_front(&Bench::seconds, &bench, engine);
        return Contender{recipe, {time, time(1)}};
      };
      std::vector<Contender> field;
      for (const dft::Recipe& recipe :
           candidates(lines_of(sweep, problem.precision), options.machine, most_candidates)) {
        report(best.size() * most_candidates + field.size());
        field.push_back(enter(recipe));
        if (watch.seconds() > compiling_seconds) {
          break;
        }
      }
      Contender fastest = fastest_of(std::move(field));
      if (team_size(options.threads) > 1 && round.slices == 1 &&
          fastest.entrant.rough_seconds < surely_threaded_seconds) {
        dft::Recipe serial = fastest.recipe;
        serial.is_serial = true;
        fastest = fastest_of({fastest, enter(serial)});
      }
      best.push_back(fastest.recipe);
    }
  }
  report(total);
  return best;
}

} // namespace weir::fft
