// How everything here is timed and reported.
#pragma once

#include "bench/verdict.hpp"

#include <functional>
#include <limits>
#include <string>
#include <vector>

extern "C" void omp_set_num_threads(int threads);
extern "C" int omp_get_max_threads();

namespace weir::bench {

#if defined(__AVX512F__)
inline constexpr int lanes = 8;
#elif defined(__AVX__)
inline constexpr int lanes = 4;
#else
inline constexpr int lanes = 2;
#endif
using Vector = double __attribute__((vector_size(8 * lanes)));

struct Contender {
  std::function<void()> run;
  int threads = 1;
};

struct Pace {
  int rounds = 9;
  double seconds_per_turn = 0.02;
  /// A race that has taken so many seconds may end after three rounds.
  double patience = std::numeric_limits<double>::infinity();
};

/// Times a few calls, and gives the seconds per call.
using Turn = std::function<double()>;

double take_turn(const Contender& contender, const Pace& pace);
/// The median of each turn over many rounds, in each of which all are taken in order.
std::vector<double> medians_of(const std::vector<Turn>& turns, const Pace& pace);
/// Seconds per call of each contender, where each may have a pool of threads of its own.
std::vector<double> race(const std::vector<Contender>& contenders, const Pace& pace = {});
double seconds_of(const std::function<void()>& work);

/// Runs `work(thread)` on that many threads at once.
void on_threads(int threads, const std::function<void(int)>& work);

inline constexpr int peak_chains = 12;
inline constexpr double gflop_per_pass = 2e-9 * lanes * peak_chains;
/// Keeps a core at its double-precision peak, with independent chains of multiply-adds.
void multiply_and_add(int passes);
/// The double-precision multiply-adds that this many cores can do, in GFLOP/s.
double peak_gflops(int threads, const Pace& pace = {});

/// Ends the run, since the time of a wrong result means nothing.
void require_close(double error, double tolerance, const std::string& what);

std::string example(const std::string& file);

} // namespace weir::bench
