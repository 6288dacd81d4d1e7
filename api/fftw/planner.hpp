// What FFTW's interface keeps between calls, for each precision: wisdom and two settings. All of it
// may be used from many threads at once.
#pragma once

#include "fft/plan_file.hpp"

#include <atomic>
#include <map>
#include <mutex>

namespace weir::api::fftw {

inline constexpr unsigned estimate_flag = 1U << 6;
inline constexpr unsigned wisdom_only_flag = 1U << 21;

class Planner {
public:
  static Planner& of(ir::Type precision);

  /// Follows wisdom that is good enough for the flags, or adds to it. Throws InputError.
  fft::Plan plan(const fft::Problem& problem, unsigned flags, int threads);

  int threads() const { return threads_; }
  void set_threads(int threads) { threads_ = std::max(threads, 1); }
  /// Negative for none.
  void set_time_limit(double seconds) { time_limit_ = seconds; }

  std::string export_wisdom();
  /// Takes all of it, or throws InputError.
  void import_wisdom(std::vector<fft::SavedPlan> plans);
  void forget_wisdom();
  /// As at the start.
  void reset();

private:
  using Key = std::pair<std::string, int>; // the problem and the threads

  explicit Planner(ir::Type precision) : precision_(precision) {}

  std::optional<fft::SavedPlan> look_up(const Key& key);
  void learn(Key key, fft::SavedPlan plan);

  ir::Type precision_;
  std::atomic<int> threads_ = 1;
  std::atomic<double> time_limit_ = -1;
  std::mutex mutex_;
  std::map<Key, fft::SavedPlan> wisdom_;
};

} // namespace weir::api::fftw
