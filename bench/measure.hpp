// How everything here is timed and reported.
#pragma once

#include "bench/verdict.hpp"

#include <functional>
#include <string>
#include <vector>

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

/// Seconds per call of each contender: the median of many rounds, in which they take turns.
std::vector<double> race(const std::vector<Contender>& contenders);
double seconds_of(const std::function<void()>& work);

/// Runs `work(thread)` on that many threads at once.
void on_threads(int threads, const std::function<void(int)>& work);

/// The double-precision multiply-adds that this many cores can do, in GFLOP/s.
double peak_gflops(int threads);

/// Ends the run, since the time of a wrong result means nothing.
void require_close(double error, double tolerance, const std::string& what);

std::string example(const std::string& file);

} // namespace weir::bench
