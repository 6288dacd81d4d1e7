#include "driver/tune/tuner.hpp"

#include "driver/number.hpp"
#include "driver/tune/breeder.hpp"
#include "driver/tune/track.hpp"
#include "ir/dft.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace weir::driver {
namespace {

using namespace tuning;
using transforms::Schedule;

/// The final gets the time for this many laps, but within these shares of the budget.
constexpr double laps_of_final = 24;
constexpr double least_share_of_final = 0.03;
constexpr double most_share_of_final = 0.25;
/// The laps in which a candidate is checked, sifted and seen to win.
constexpr double laps_to_win = 6;
/// A candidate that takes less than this share of the best's time in a heat gets a duel.
constexpr double promising_share = 0.985;

Options under(Options options, Schedule schedule) {
  options.schedule = std::move(schedule);
  return options;
}

ir::Substitution integers_of(const Signature& signature, Arguments& arguments) {
  ir::Substitution values;
  for (const auto& [name, value] : symbols_of(signature, arguments).symbols) {
    if (is_integer(value.type())) {
      values.emplace(name, ir::constant(value));
    }
  }
  return values;
}

/// What a call fixes.
struct Givens {
  /// As `compile` schedules it: with the lengths of its transforms in place.
  ir::Program program;
  /// The sizes and the integer parameters.
  ir::Substitution integers;
};

Givens givens_of(const ir::Program& program, const Options& options, Arguments arguments) {
  return {as_called(program, under(options, {}), views_of(arguments)),
          integers_of(signature_of(program, options.passed_sizes), arguments)};
}

/// Climbs in rounds. Each compiles some variations of the best schedule so far on all threads, and
/// then checks and races them with nothing else running.
class Search {
public:
  Search(const ir::Program& program, const Options& options, const Arguments& arguments,
         const TuneSettings& settings)
      : budget_(settings.seconds, settings.should_stop), progress_(settings.progress),
        program_(program), options_(options), givens_(givens_of(program, options, arguments)),
        auto_(transforms::apply(givens_.program, automatic_schedule(), options.machine)),
        track_(program, compile(program, under(options, automatic_schedule())), arguments,
               Survey(program, givens_.integers).longest_sum(), budget_),
        builder_(program, options, track_.baseline().kernel.device(), auto_.program),
        breeder_(builder_, options.machine, givens_.integers), best_(track_.baseline()) {}

  Tuned run() {
    const double final_seconds =
        std::clamp(laps_of_final * track_.lap_seconds(), least_share_of_final * budget_.total(),
                   most_share_of_final * budget_.total());
    budget_.reserve(final_seconds);
    report();
    if (has_time_for_a_candidate()) {
      start();
      budget_.reserve(final_seconds + building_seconds_);
      climb();
    }
    budget_.reserve(0);
    Tuned tuned = conclusion();
    tuned.counts = counts_;
    tuned.wrong_results = std::move(wrong_results_);
    return tuned;
  }

private:
  /// The first candidate is the schedule to start from, built as the others will be. It takes the
  /// optimiser's place even if it is slower, unless it cannot run.
  void start() {
    const Stopwatch building;
    const bool is_given = !options_.schedule.empty() && !is_automatic(options_.schedule);
    const Draft draft(givens_.program,
                      is_given ? schedule(givens_.program, options_).schedule : auto_.schedule);
    const std::vector<Candidate> built = counted(breeder_.build(draft));
    building_seconds_ = building.seconds();
    const std::optional<Timed> timed = built.empty() ? std::nullopt : admit(built.front());
    if (timed) {
      const bool may_differ = is_given || !auto_.open_sides.empty();
      const double share = may_differ ? track_.heat(std::array{best_, *timed}).back() : 1;
      adopt(draft, timed->kernel, share);
    } else {
      adopt({givens_.program, auto_.schedule}, best_.kernel, 1);
    }
  }

  void climb() {
    const auto is_over = [this] { return !has_time_for_a_candidate(); };
    for (report(); !is_over(); report()) {
      const int tried = counts_.tried;
      const std::vector<Candidate> candidates = counted(breeder_.breed(*draft_, is_over));
      contest(candidates);
      if (counts_.tried == tried) {
        break; // no edit gives new code
      }
    }
  }

  void contest(std::span<const Candidate> candidates) {
    std::vector<Timed> field{best_};
    std::vector<const Candidate*> entered{nullptr};
    for (const Candidate& candidate : candidates) {
      if (!budget_.allows(laps_to_win * track_.lap_seconds())) {
        break;
      }
      if (const std::optional<Timed> timed = admit(candidate)) {
        field.push_back(*timed);
        entered.push_back(&candidate);
      }
    }
    if (field.size() == 1 || info_of(options_.target).is_simulated) {
      return;
    }
    const std::vector<double> shares = track_.heat(field);
    std::multimap<double, std::size_t> ahead;
    for (std::size_t i = 1; i < field.size(); ++i) {
      if (shares[i] < promising_share) {
        ahead.emplace(shares[i], i);
      }
    }
    bool has_winner = false;
    for (const auto& [share, i] : ahead) {
      if (has_winner) {
        breeder_.retry(entered[i]->variation); // its gain may add to the winner's
      } else if (const std::optional<double> won = track_.duel(field[i], best_)) {
        adopt(entered[i]->draft.tidied(), field[i].kernel, *won);
        has_winner = true;
      }
    }
  }

  std::vector<Candidate> counted(Brood brood) {
    counts_.tried += brood.failed_to_compile;
    counts_.failed_to_compile += brood.failed_to_compile;
    return std::move(brood.candidates);
  }

  /// None unless its first call gives the right results in time.
  std::optional<Timed> admit(const Candidate& candidate) {
    const FirstCall call = track_.admit(candidate.kernel, builder_);
    ++counts_.tried;
    if (call.end == FirstCall::End::TooSlow) {
      ++counts_.too_slow;
    } else if (call.end == FirstCall::End::OutOfMemory) {
      ++counts_.failed_to_compile;
    } else if (call.verdict.kind == Verdict::Kind::Unverified) {
      ++counts_.unverified;
    } else if (call.verdict.kind == Verdict::Kind::Wrong) {
      ++counts_.wrong;
      wrong_results_.push_back({candidate.draft.steps(), call.verdict.difference});
    } else {
      return Timed{candidate.kernel, call.seconds};
    }
    return std::nullopt;
  }

  void adopt(Draft draft, Kernel kernel, double share) {
    draft_ = std::move(draft);
    best_ = {std::move(kernel), best_.seconds * share};
  }

  /// The final is between the very kernels that `compile` gives for the two schedules.
  Tuned conclusion() {
    const bool has_changed = draft_ && to_string(draft_->steps()) != to_string(auto_.schedule) &&
                             !info_of(options_.target).is_simulated;
    const double estimate = best_.seconds / track_.baseline().seconds;
    std::optional<double> share;
    if (has_changed && !budget_.is_stopped()) {
      share = track_.final({compile(program_, under(options_, draft_->steps())), best_.seconds});
    }
    if (has_changed && budget_.is_stopped() && estimate < 1) {
      share = estimate;
    }
    const double seconds = track_.baseline().seconds;
    if (share) {
      return {draft_->steps(), *share * seconds, seconds};
    }
    const bool fits_all_sizes = auto_.open_sides.empty() && ir::length_symbols(program_).empty();
    return {fits_all_sizes ? auto_.schedule : automatic_schedule(), seconds, seconds};
  }

  bool has_time_for_a_candidate() {
    return budget_.allows(building_seconds_ + laps_to_win * track_.lap_seconds());
  }

  void report() const {
    const double seconds = track_.baseline().seconds;
    if (progress_) {
      progress_({budget_.elapsed(), std::min(best_.seconds, seconds), seconds, counts_});
    }
  }

  Budget budget_;
  std::function<void(const TuneProgress&)> progress_;
  ir::Program program_;
  Options options_;
  Givens givens_;
  transforms::Scheduled auto_;
  Track track_;
  Builder builder_;
  Breeder breeder_;

  /// The best schedule so far, once the search has started.
  std::optional<Draft> draft_;
  /// Its time is on the scale of the baseline's, however the machine's speed has drifted since.
  Timed best_;
  double building_seconds_ = 0;
  TuneCounts counts_;
  std::vector<WrongResult> wrong_results_;
};

} // namespace

Tuned tune(const ir::Program& program, const Options& options, const Arguments& arguments,
           const TuneSettings& settings) {
  if (options.target == Target::Interpreter) {
    throw ir::InputError("the interpreter ignores schedules, so there is nothing to tune for it; "
                         "choose the target cpu, cuda or hip");
  }
  if (!std::isfinite(settings.seconds) || settings.seconds < 0) {
    throw ir::InputError(fmt::format("cannot tune for {} seconds", settings.seconds));
  }
  return Search(program, options, arguments, settings).run();
}

std::string schedule_text(const Tuned& tuned) {
  const std::string times =
      tuned.best_seconds < tuned.auto_seconds
          ? fmt::format("{} a call, where Auto() takes {}", duration_text(tuned.best_seconds),
                        duration_text(tuned.auto_seconds))
          : "nothing beat Auto()";
  return fmt::format("# Tuned: {}.\n{}", times, to_string(tuned.schedule));
}

std::string describe(std::span<const WrongResult> wrong_results) {
  constexpr std::size_t most_shown = 3;
  std::string text =
      fmt::format("{} of the schedules tried gave a wrong result.", wrong_results.size());
  for (const WrongResult& wrong : wrong_results.first(std::min(wrong_results.size(), most_shown))) {
    text += fmt::format("\n\n{}\nThe steps were:\n{}", wrong.difference, to_string(wrong.schedule));
  }
  return text;
}

} // namespace weir::driver
