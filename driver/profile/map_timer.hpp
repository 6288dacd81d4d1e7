// A kernel that reads the clock whenever it turns from one map to another.
#pragma once

#include "driver/pipeline.hpp"
#include "driver/profile/maps.hpp"

#include <chrono>

namespace weir::driver {

class MapTimer {
public:
  /// The kernel has the signature of `program`, of which the maps are a scheduled form.
  MapTimer(const ir::Program& program, const Maps& maps, const Options& options,
           std::shared_ptr<Device> device);
  MapTimer(const MapTimer&) = delete;
  MapTimer& operator=(const MapTimer&) = delete;
  ~MapTimer() = default;

  /// For one call at a time, while this lives.
  const Kernel& kernel() const { return kernel_; }
  const std::vector<codegen::Trait>& traits() const { return traits_; }

  /// What a row took in each of the latest calls.
  std::vector<double> seconds(std::size_t row) const;
  /// The same for all that comes before the first row.
  std::vector<double> seconds_outside() const { return latest_seconds(lines_.front()); }
  /// The most that have worked on a row at once.
  std::int64_t threads(std::size_t row) const { return lines_[row + 1].threads; }
  bool has_run(std::int64_t team) const;
  void forget_times();

private:
  using Clock = std::chrono::steady_clock;

  struct Line {
    double seconds = 0; // in this call
    std::vector<double> calls{};
    std::int64_t threads = 1;
  };

  Kernel watched(const ir::Program& program, const Maps& maps, const Options& options);
  void enter(std::int64_t line);
  void spawn(std::int64_t team, std::int64_t threads);
  std::vector<double> latest_seconds(const Line& line) const;

  std::shared_ptr<Device> device_;
  std::vector<codegen::Trait> traits_;
  std::vector<Line> lines_;
  std::vector<bool> teams_;
  Line* current_ = nullptr;
  Clock::time_point since_;
  std::size_t calls_ = 0;
  Kernel kernel_;
};

} // namespace weir::driver
