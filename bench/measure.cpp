#include "bench/measure.hpp"

#include <cblas.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <numeric>
#include <sstream>
#include <thread>

extern "C" void omp_set_num_threads(int threads);

namespace weir::bench {
namespace {

constexpr int rounds = 9;
constexpr double seconds_per_turn = 0.02;
/// Idle threads of either library spin for a while, and would take a core from the other's.
constexpr std::chrono::milliseconds time_to_fall_asleep{80};

double take_turn(const Contender& contender) {
  omp_set_num_threads(contender.threads);
  openblas_set_num_threads(contender.threads);
  const double first = seconds_of(contender.run);
  if (first > 5 * seconds_per_turn) {
    return first;
  }
  const int calls = 1 + static_cast<int>(seconds_per_turn / seconds_of(contender.run));
  return seconds_of([&] {
           for (int call = 0; call < calls; ++call) {
             contender.run();
           }
         }) /
         calls;
}

} // namespace

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::vector<double> race(const std::vector<Contender>& contenders) {
  std::vector<std::array<double, rounds>> times(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      times[i].at(round) = take_turn(contenders[i]);
      if (contenders[i].threads > 1) {
        std::this_thread::sleep_for(time_to_fall_asleep);
      }
    }
  }
  std::vector<double> medians;
  for (auto& samples : times) {
    std::ranges::sort(samples);
    medians.push_back(samples[rounds / 2]);
  }
  return medians;
}

void on_threads(int threads, const std::function<void(int)>& work) {
  std::vector<std::jthread> others;
  for (int thread = 1; thread < threads; ++thread) {
    others.emplace_back(work, thread);
  }
  work(0);
}

double peak_gflops(int threads) {
  constexpr int passes = 4'000'000;
  constexpr int chains = 12;
  const auto multiply_add = [](int) {
    const volatile double seed = 0.5;
    std::array<Vector, chains> sums{};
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
  };
  const double seconds = race({{[&] { on_threads(threads, multiply_add); }}}).front();
  return 2e-9 * lanes * chains * passes * threads / seconds;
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
