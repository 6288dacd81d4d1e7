#include "driver/profile/map_timer.hpp"

#include "runtime/compile.hpp"

#include <algorithm>
#include <utility>

namespace weir::driver {
namespace {

constexpr std::size_t calls_kept = 1024;

} // namespace

MapTimer::MapTimer(const ir::Program& program, const Maps& maps, const Options& options,
                   std::shared_ptr<Device> device)
    : device_(std::move(device)),
      lines_(maps.rows().size() + 1, {.calls = std::vector<double>(calls_kept)}),
      kernel_(watched(program, maps, options)) {}

std::vector<double> MapTimer::seconds(std::size_t row) const {
  return latest_seconds(lines_[row + 1]);
}

bool MapTimer::has_run(std::int64_t team) const {
  return team < std::ssize(teams_) && teams_[team];
}

void MapTimer::forget_times() {
  calls_ = 0;
}

Kernel MapTimer::watched(const ir::Program& program, const Maps& maps, const Options& options) {
  codegen::WatchedCode code = codegen::generate_watched(
      maps.twin(), {.machine = options.machine, .checked = options.checked});
  traits_ = std::move(code.traits);
  const runtime::Module module = runtime::compile(code.hosted.host, options.machine);
  const codegen::Watcher watcher{
      this, [](void* self, std::int64_t line) { static_cast<MapTimer*>(self)->enter(line); },
      [](void* self, std::int64_t team, std::int64_t threads) {
        static_cast<MapTimer*>(self)->spawn(team, threads);
      }};
  module.function<void(const codegen::Watcher*)>("weir_watch")(&watcher);
  return kernel_of(program, options, module, device_, code.hosted.device);
}

void MapTimer::enter(std::int64_t line) {
  if (device_) {
    ignoring_failure([&] { device_->wait(nullptr); }); // nothing may unwind through the kernel
  }
  const Clock::time_point now = Clock::now();
  if (line != 0) {
    current_->seconds += std::chrono::duration<double>(now - since_).count();
  }
  since_ = now;
  if (line != codegen::Watcher::end_of_call) {
    current_ = &lines_[line];
    return;
  }
  for (Line& each : lines_) {
    each.calls[calls_ % calls_kept] = std::exchange(each.seconds, 0);
  }
  ++calls_;
}

void MapTimer::spawn(std::int64_t team, std::int64_t threads) {
  current_->threads = std::max(current_->threads, threads);
  teams_.resize(std::max<std::size_t>(teams_.size(), team + 1));
  teams_[team] = true;
}

std::vector<double> MapTimer::latest_seconds(const Line& line) const {
  std::vector<double> times = line.calls;
  times.resize(std::min(calls_, calls_kept));
  return times;
}

} // namespace weir::driver
