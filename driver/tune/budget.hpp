// The time that a search has left, and its caller's right to end it sooner.
#pragma once

#include "driver/race.hpp"

namespace weir::driver::tuning {

class Budget {
public:
  Budget(double seconds, std::function<bool()> should_stop)
      : seconds_(seconds), should_stop_(std::move(should_stop)) {}

  double total() const { return seconds_; }
  double elapsed() const { return clock_.seconds(); }
  double left() const { return seconds_ - reserve_ - elapsed(); }

  /// Keeps this much back for the end.
  void reserve(double seconds) { reserve_ = seconds; }

  /// Asks the caller, until it has once said so.
  bool is_stopped() {
    is_stopped_ = is_stopped_ || (should_stop_ && should_stop_());
    return is_stopped_;
  }

  /// Whether to begin work that takes so long.
  bool allows(double seconds) { return !is_stopped() && seconds < left(); }

private:
  Stopwatch clock_;
  double seconds_;
  double reserve_ = 0;
  std::function<bool()> should_stop_;
  bool is_stopped_ = false;
};

} // namespace weir::driver::tuning
