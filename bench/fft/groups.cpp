#include "bench/fft/groups.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace weir::bench {
namespace {

using Shapes = std::vector<Lengths>;

/// In both precisions, and batched to about so many points.
std::vector<Case> cases_of(const std::vector<Operation>& operations, const Shapes& shapes,
                           double points = 8192) {
  std::vector<Case> cases;
  for (const Operation operation : operations) {
    for (const Lengths& lengths : shapes) {
      for (const ir::Type precision : {ir::Type::Float64, ir::Type::Float32}) {
        Case tested{operation, lengths, 1, precision};
        tested.batch = std::max(1LL, std::llround(points / static_cast<double>(tested.points())));
        cases.push_back(tested);
      }
    }
  }
  return cases;
}

template <class T>
std::vector<T> joined(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Shapes powers_of_two(std::int64_t first, std::int64_t last) {
  Shapes shapes;
  for (std::int64_t length = first; length <= last; length *= 2) {
    shapes.push_back({length});
  }
  return shapes;
}

std::int64_t largest_factor(std::int64_t n) {
  for (std::int64_t factor = 2; factor * factor <= n; ++factor) {
    while (n % factor == 0 && n > factor) {
      n /= factor;
    }
  }
  return n;
}

/// The first fitting length from each of `count` points spread from 20 to 200,000.
Shapes spread(int count, unsigned seed, bool (*fits)(std::int64_t)) {
  std::mt19937 random(seed);
  Shapes shapes;
  for (int step = 0; step < count; ++step) {
    const double jitter = std::ldexp(random(), -32);
    std::int64_t length = std::llround(20 * std::pow(1e4, (step + jitter) / count));
    while (!fits(length)) {
      ++length;
    }
    shapes.push_back({length});
  }
  return shapes;
}

/// Smooth lengths, primes and arbitrary ones, with none twice.
Shapes assorted(int count, unsigned seed) {
  const Shapes smooth = spread(count, seed, [](std::int64_t n) { return largest_factor(n) <= 7; });
  const Shapes primes =
      spread(count, seed + 1, [](std::int64_t n) { return largest_factor(n) == n; });
  const Shapes arbitrary = spread(count, seed + 2, [](std::int64_t n) {
    return largest_factor(n) > 7 && largest_factor(n) < n;
  });
  return joined(joined(smooth, primes), arbitrary);
}

Shapes every_length_to(std::int64_t last) {
  Shapes shapes;
  for (std::int64_t length = 2; length <= last; ++length) {
    shapes.push_back({length});
  }
  return shapes;
}

} // namespace

std::vector<Group> all_groups() {
  using enum Operation;
  using enum Goal::Rule;
  const std::vector real{RealForward, RealBackward, Cosine};
  const std::vector every = joined({Forward}, real);
  const Shapes large{{1 << 16}, {1 << 20}, {1 << 24}, {1024, 1024}, {128, 128, 128}};
  const Shapes smooth{{60}, {360}, {1000}, {1080}, {2187}, {100, 100, 100}};
  const Shapes of_reals{{64},  {1024}, {4096}, {1 << 16}, {1 << 20}, {1024, 1024}, {128, 128, 128},
                        {360}, {1000}, {2187}, {1009}};
  const Shapes filling{{1 << 16},       {1 << 20},       {1024, 1024},
                       {128, 128, 128}, {100, 100, 100}, {65537}};
  const auto goal = [](const std::string& title, Goal::Rule rule, double target) {
    return Goal{"measure: " + title + ", to the best peer", rule, target};
  };
  return {
      {"search", time_search, cases_of({Forward}, large)},
      {"planning", time_planning, cases_of({Forward}, assorted(12, 10), 1)},
      {"powers", time_runs, cases_of({Forward}, powers_of_two(16, 4096)),
       goal("powers of two", MeanAtLeast, 1.4)},
      {"large", time_runs, cases_of({Forward}, large), goal("large sizes", MeanAtLeast, 1.15)},
      {"smooth", time_runs, cases_of({Forward}, smooth), goal("smooth sizes", MeanAtLeast, 1.1)},
      {"primes", time_runs, cases_of({Forward}, {{97}, {1009}, {65537}}),
       goal("primes", MeanAtLeast, 1.1)},
      {"factors", time_runs,
       cases_of({Forward}, {{32L * 257}, {7L * 3739}, {1000L * 263}, {2L * 65537}}),
       goal("a large prime factor", EachAtLeast, 0.8)},
      {"real", time_runs, cases_of(real, of_reals), goal("real and DCT-II", MeanAtLeast, 1.1)},
      {"convolution", time_runs, cases_of({Convolution}, powers_of_two(256, 4096), 1 << 23),
       Goal{"convolution, to the best peer", EachAtLeast, 1.6}},
      {"accuracy", measure_error, cases_of(every, joined(every_length_to(128), assorted(12, 20)))},
      {"workspace", measure_workspace,
       joined(cases_of({Forward}, filling), cases_of(real, {{1 << 20}, {531441}, {1024, 1024}}))},
  };
}

} // namespace weir::bench
