#include "driver/race.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weir::driver {
namespace {

/// No run is taken to be shorter, whatever a coarse clock says.
constexpr double least_seconds = 1e-9;
constexpr int turns_before_dropping = 3;

std::vector<double> ratios(const Laps& own, const Laps& rival) {
  std::vector<double> shares(std::min(own.seconds.size(), rival.seconds.size()));
  for (std::size_t turn = 0; turn < shares.size(); ++turn) {
    shares[turn] = own.seconds[turn] / rival.seconds[turn];
  }
  return shares;
}

void take_turn(const Entrant& entrant, Laps& laps, const RaceRules& rules) {
  const double expected =
      laps.seconds.empty() ? entrant.rough_seconds : std::ranges::min(laps.seconds);
  const double runs = std::ceil(rules.turn_seconds / std::max(expected, least_seconds));
  const double seconds = entrant.time(std::max<std::int64_t>(std::llround(runs), 1));
  laps.seconds.push_back(std::max(seconds, least_seconds));
}

} // namespace

double lower_median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

double Laps::median() const {
  return lower_median(seconds);
}

double Laps::relative_to(const Laps& rival) const {
  return lower_median(ratios(*this, rival));
}

double Laps::lead_over(const Laps& rival) const {
  // Between equals, the wins in n turns have a mean of n / 2 and a deviation of sqrt(n) / 2.
  const std::vector<double> shares = ratios(*this, rival);
  const auto wins = std::ranges::count_if(shares, [](double share) { return share < 1; });
  const auto turns = static_cast<double>(shares.size());
  return (2 * static_cast<double>(wins) - turns) / std::sqrt(turns);
}

std::vector<Laps> race(std::span<const Entrant> entrants, const RaceRules& rules,
                       const Referee& calls_off) {
  const Stopwatch watch;
  std::vector<Laps> results(entrants.size());
  std::vector<std::size_t> field(entrants.size());
  std::iota(field.begin(), field.end(), 0);
  for (int turns = 1; turns <= rules.most_turns; ++turns) {
    for (const std::size_t i : field) {
      take_turn(entrants[i], results[i], rules);
    }
    if (turns >= turns_before_dropping) {
      const double limit = rules.hopeless * results[winner(results)].median();
      std::erase_if(field, [&](std::size_t i) { return results[i].median() > limit; });
    }
    const bool is_over = field.size() < 2 || watch.seconds() >= rules.seconds;
    if ((is_over && turns >= rules.fewest_turns) || (calls_off && calls_off(results))) {
      break;
    }
  }
  return results;
}

std::size_t winner(std::span<const Laps> results) {
  const auto rank = [](const Laps& laps) {
    return std::pair(-std::ssize(laps.seconds), laps.median());
  };
  return static_cast<std::size_t>(std::ranges::min_element(results, {}, rank) - results.begin());
}

} // namespace weir::driver
