#include "driver/tune/track.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace weir::driver::tuning {
namespace {

constexpr double turn_seconds = 3e-3;
constexpr RaceRules heat_rules{
    .turn_seconds = turn_seconds, .most_turns = 7, .seconds = 0.3, .hopeless = 1.06};
constexpr RaceRules duel_rules{
    .turn_seconds = turn_seconds, .most_turns = 20, .seconds = HUGE_VAL, .hopeless = HUGE_VAL};
constexpr double final_turn_seconds = 4 * turn_seconds;

/// A smaller gain is not worth a longer schedule.
constexpr double least_gain = 1.015;
/// In standard deviations. A search has many duels, of which chance would win some. It has one
/// final.
constexpr double lead_in_duel = 2.2;
constexpr double lead_in_final = 1;

/// A first call is stopped once it has taken this many times as long as the quickest, and a moment
/// more, in which sleeping threads may wake.
constexpr double patience = 3;
constexpr double moment_seconds = 0.05;

bool is_lack_of_memory(const std::exception& fault) {
  const std::string_view text = fault.what();
  return dynamic_cast<const std::bad_alloc*>(&fault) != nullptr ||
         text.find("cannot allocate") != std::string_view::npos ||
         text.find("too little memory") != std::string_view::npos;
}

/// The first's share of the second's time, if it has won by this lead.
std::optional<double> win(std::span<const Laps> laps, double lead) {
  const double share = laps[0].relative_to(laps[1]);
  const bool is_clear = laps[0].lead_over(laps[1]) >= lead && share * least_gain < 1;
  return is_clear ? std::optional(share) : std::nullopt;
}

} // namespace

Track::Track(const ir::Program& program, const Kernel& baseline, const Arguments& arguments,
             double longest_sum, Budget& budget)
    : budget_(&budget), baseline_{baseline}, bench_(program, baseline, arguments),
      quickest_first_call_(opening_.seconds()),
      reference_(program, baseline, arguments, bench_.outputs(), longest_sum) {
  const Stopwatch lap;
  baseline_.seconds = bench_.run(baseline, 1);
  lap_seconds_ = lap.seconds();
  if (baseline_.seconds < final_turn_seconds) {
    most_calls_ = bench_.calls_per_round(baseline, 2 * final_turn_seconds);
    baseline_.seconds = bench_.run(baseline, most_calls_) / static_cast<double>(most_calls_);
  }
}

FirstCall Track::admit(const Kernel& kernel, Builder& builder) {
  const double limit =
      std::clamp(budget_->left(), quickest_first_call_, patience * quickest_first_call_) +
      moment_seconds;
  FirstCall call;
  bench_.clear_results();
  try {
    const Stopwatch lap;
    if (!builder.within(limit, [&] { call.seconds = bench_.run(kernel, 1); })) {
      return {FirstCall::End::TooSlow};
    }
    const double lap_seconds = lap.seconds();
    call.verdict = reference_.judge(bench_.outputs());
    if (call.verdict.kind == Verdict::Kind::Agrees) {
      quickest_first_call_ = std::min(quickest_first_call_, lap_seconds);
    }
  } catch (const std::exception& fault) {
    if (is_lack_of_memory(fault)) {
      return {FirstCall::End::OutOfMemory};
    }
    call.verdict = reference_.judge_fault(fault.what());
  }
  return call;
}

std::vector<double> Track::heat(std::span<const Timed> field) {
  const double round_seconds = static_cast<double>(field.size()) * lap_seconds_;
  const std::vector<Laps> laps =
      race(field, heat_rules, [&](auto) { return !budget_->allows(round_seconds); });
  std::vector<double> shares(laps.size());
  std::ranges::transform(laps, shares.begin(),
                         [&](const Laps& own) { return own.relative_to(laps.front()); });
  return shares;
}

std::optional<double> Track::duel(const Timed& challenger, const Timed& holder) {
  const auto is_decided = [&](std::span<const Laps> laps) {
    const bool is_lost = laps[0].seconds.size() > 2 && laps[0].relative_to(laps[1]) > 1;
    return is_lost || win(laps, lead_in_duel) || !budget_->allows(2 * lap_seconds_);
  };
  return win(race(std::array{challenger, holder}, duel_rules, is_decided), lead_in_duel);
}

std::optional<double> Track::final(const Timed& challenger) {
  bench_.run(challenger.kernel, 1);
  const RaceRules rules{.turn_seconds = final_turn_seconds,
                        .fewest_turns = 3,
                        .most_turns = 64,
                        .seconds = budget_->left() - 2 * std::max(lap_seconds_, final_turn_seconds),
                        .hopeless = HUGE_VAL};
  const std::vector<Laps> laps =
      race(std::array{challenger, baseline_}, rules, [&](auto) { return budget_->is_stopped(); });
  baseline_.seconds = laps[1].median();
  return win(laps, lead_in_final);
}

std::vector<Laps> Track::race(std::span<const Timed> field, const RaceRules& rules,
                              const Referee& calls_off) {
  std::vector<Entrant> entrants;
  for (const Timed& timed : field) {
    const auto time = [&](std::int64_t runs) {
      const std::int64_t calls = std::min(runs, most_calls_);
      return bench_.run(timed.kernel, calls) / static_cast<double>(calls);
    };
    entrants.push_back({time, timed.seconds});
  }
  return driver::race(entrants, rules, calls_off);
}

} // namespace weir::driver::tuning
