#include "driver/race.hpp"
#include "tests/support/catch.hpp"

namespace weir::driver {
namespace {

/// Its clock is a list, whose last time it repeats.
Entrant scripted(const std::vector<double>& seconds) {
  const auto time = [seconds, turn = std::size_t{0}](std::int64_t) mutable {
    return seconds[std::min(turn++, seconds.size() - 1)];
  };
  return {time, seconds.front()};
}

constexpr RaceRules ten_turns{.turn_seconds = 1, .most_turns = 10, .seconds = 1e6};

TEST_CASE("a race is won by the median, and not by one lucky turn") {
  const std::vector entrants{scripted({1.1, 0.1, 1.1}), scripted({1, 9, 1})};
  const std::vector<Laps> results = race(entrants, ten_turns);
  CHECK(winner(results) == 1);
  CHECK(results[0].seconds.size() == 10);
  CHECK(results[1].median() == 1);
}

TEST_CASE("a race drops the hopeless after three turns, and ends when one is left") {
  const std::vector entrants{scripted({2}), scripted({1}), scripted({1.2})};
  const std::vector<Laps> results = race(entrants, ten_turns);
  CHECK(results[0].seconds.size() == 3);
  CHECK(results[2].seconds.size() == 10);
  CHECK(race(std::span(entrants).first(2), ten_turns)[1].seconds.size() == 3);
}

TEST_CASE("an entrant that was dropped does not win by its early turns") {
  const std::vector entrants{scripted({2}), scripted({1, 1, 1, 5}), scripted({1, 1, 1, 6})};
  CHECK(winner(race(entrants, ten_turns)) == 1);
}

TEST_CASE("a race ends when its time is up or the referee says so") {
  const std::vector entrants{scripted({1}), scripted({1})};
  CHECK(race(entrants, {.most_turns = 10, .seconds = 0})[0].seconds.size() == 1);
  CHECK(race(entrants, {.fewest_turns = 3, .most_turns = 10})[0].seconds.size() == 3);
  const auto after_four = [](std::span<const Laps> laps) { return laps[1].seconds.size() == 4; };
  CHECK(race(entrants, ten_turns, after_four)[0].seconds.size() == 4);
}

TEST_CASE("a turn has as many runs as fill it") {
  std::vector<std::int64_t> asked;
  const auto time = [&](std::int64_t runs) {
    asked.push_back(runs);
    return 0.125;
  };
  race(std::vector{Entrant{time, 4}, scripted({0.125})},
       {.turn_seconds = 1, .fewest_turns = 2, .most_turns = 2});
  CHECK(asked == std::vector<std::int64_t>{1, 8});
}

TEST_CASE("laps are compared turn by turn, whatever the machine's speed does") {
  const Laps quick{{1, 4, 2, 8}};
  const Laps slow{{2, 8, 4, 16}};
  CHECK(quick.relative_to(slow) == 0.5);
  CHECK(quick.lead_over(slow) == 2);
  CHECK(slow.lead_over(quick) == -2);
  CHECK(quick.lead_over({{2, 3, 3, 7}}) == 0);
}

} // namespace
} // namespace weir::driver
