#include "bench/measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <numeric>
#include <sstream>
#include <thread>

namespace weir::bench {
namespace {

/// Idle threads of either library spin for a while, and would take a core from the other's.
constexpr std::chrono::milliseconds time_to_fall_asleep{80};

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples.at(samples.size() / 2);
}

} // namespace

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double take_turn(const Contender& contender, const Pace& pace) {
  omp_set_num_threads(contender.threads);
  const double first = seconds_of(contender.run);
  if (first > 5 * pace.seconds_per_turn) {
    return first;
  }
  // A core that has slept takes milliseconds to reach its speed, which would cost whoever is first.
  int trials = 0;
  double warming = 0;
  for (; warming < pace.seconds_per_turn / 2; ++trials) {
    warming += seconds_of(contender.run);
  }
  const int calls = 1 + static_cast<int>(pace.seconds_per_turn * trials / warming);
  return seconds_of([&] {
           for (int call = 0; call < calls; ++call) {
             contender.run();
           }
         }) /
         calls;
}

std::vector<double> medians_of(const std::vector<Turn>& turns, const Pace& pace) {
  std::vector<std::vector<double>> times(turns.size());
  double spent = 0;
  // It stops only at an odd count, which has a middle.
  for (int round = 0; round < pace.rounds && (round < 3 || round % 2 == 0 || spent < pace.patience);
       ++round) {
    spent += seconds_of([&] {
      for (std::size_t i = 0; i < turns.size(); ++i) {
        times[i].push_back(turns[i]());
      }
    });
  }
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), median);
  return medians;
}

std::vector<double> race(const std::vector<Contender>& contenders, const Pace& pace) {
  std::vector<Turn> turns;
  turns.reserve(contenders.size());
  for (const Contender& contender : contenders) {
    turns.emplace_back([&] {
      const double seconds = take_turn(contender, pace);
      if (contender.threads > 1) {
        std::this_thread::sleep_for(time_to_fall_asleep);
      }
      return seconds;
    });
  }
  return medians_of(turns, pace);
}

void on_threads(int threads, const std::function<void(int)>& work) {
  std::vector<std::jthread> others;
  for (int thread = 1; thread < threads; ++thread) {
    others.emplace_back(work, thread);
  }
  work(0);
}

void multiply_and_add(int passes) {
  const volatile double seed = 0.5;
  std::array<Vector, peak_chains> sums{};
  for (Vector& sum : sums) {
    sum += seed;
  }
  const Vector factor = sums[0];
  for (int pass = 0; pass < passes; ++pass) {
#pragma GCC unroll 12
    for (Vector& sum : sums) {
      sum = sum * factor + factor;
    }
  }
  [[maybe_unused]] const volatile Vector kept = std::accumulate(sums.begin(), sums.end(), factor);
}

double peak_gflops(int threads, const Pace& pace) {
  constexpr int passes = 4'000'000;
  const auto work = [&] { on_threads(threads, [](int) { multiply_and_add(passes); }); };
  return gflop_per_pass * passes * threads / race({{work}}, pace).front();
}

void require_close(double error, double tolerance, const std::string& what) {
  if (!(error <= tolerance)) {
    throw std::runtime_error(fmt::format("{} is wrong, by {:.3g}", what, error));
  }
}

std::string example(const std::string& file) {
  std::ostringstream text;
  text << std::ifstream(WEIR_EXAMPLES "/" + file).rdbuf();
  return text.str();
}

} // namespace weir::bench
