#include "driver/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>

namespace weir::driver {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

template <class Float>
std::int64_t count_abnormal(const ir::Array& array) {
  std::int64_t count = 0;
  for (std::size_t offset = 0; offset < array.data.size(); offset += sizeof(Float)) {
    Float value = 0;
    std::memcpy(&value, &array.data[offset], sizeof value);
    count += std::isnormal(value) ? 0 : 1;
  }
  return count;
}

/// An array where a kernel wants it: on its device if it has one.
class Resident {
public:
  Resident(ir::Array array, std::shared_ptr<Device> device, const std::string& name)
      : host_(std::move(array)), device_(std::move(device)) {
    if (device_) {
      twin_.emplace(device_, host_.type, host_.shape, name);
      assign(host_);
    }
  }

  View view() { return twin_ ? twin_->view() : view_of(host_); }

  void assign(ir::Array& contents) {
    if (twin_) {
      upload(*device_, view_of(contents), view(), nullptr);
    } else {
      copy(view_of(contents), view());
    }
  }

  const ir::Array& contents() {
    if (twin_) {
      download(*device_, view(), view_of(host_), nullptr);
    }
    return host_;
  }

private:
  ir::Array host_;
  std::shared_ptr<Device> device_;
  std::optional<DeviceArray> twin_;
};

class Rounds {
public:
  Rounds(Kernel kernel, Arguments arguments) : kernel_(std::move(kernel)) {
    const Signature& signature = kernel_.signature();
    arguments_.reserve(arguments.size()); // the views point into them
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Slot& slot = signature.arguments[i];
      if (slot.written) {
        originals_.emplace_back(i, arguments[i]);
      }
      arguments_.emplace_back(std::move(arguments[i]),
                              slot.kind == Slot::Kind::Array ? kernel_.device() : nullptr,
                              slot.name);
      views_.push_back(arguments_.back().view());
    }
    std::vector<ir::Array> results = kernel_.call(views_);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Slot& slot = signature.results[i];
      results_.emplace_back(std::move(results[i]),
                            options_.is_on_device(slot) ? kernel_.device() : nullptr, slot.name);
    }
  }

  /// Restores the arguments, and gives the seconds that so many calls then take.
  double run(std::int64_t calls) {
    for (auto& [position, original] : originals_) {
      arguments_[position].assign(original);
    }
    const Allocate reuse = [&](std::size_t result, const Slot&, Extents) {
      return results_[result].view().data;
    };
    wait();
    const Clock::time_point start = Clock::now();
    for (std::int64_t call = 0; call < calls; ++call) {
      kernel_.call(views_, reuse, options_);
    }
    wait();
    return seconds_since(start);
  }

  /// The floats in written arguments that are zero, denormal or not finite.
  std::int64_t abnormal_values() {
    std::int64_t count = 0;
    for (const auto& [position, original] : originals_) {
      if (real_type(original.type) == ir::Type::Float32) {
        count += count_abnormal<float>(arguments_[position].contents());
      } else if (real_type(original.type) == ir::Type::Float64) {
        count += count_abnormal<double>(arguments_[position].contents());
      }
    }
    return count;
  }

private:
  void wait() const {
    if (kernel_.device()) {
      kernel_.device()->wait(options_.stream);
    }
  }

  Kernel kernel_;
  CallOptions options_{.results_on_device = kernel_.device() != nullptr};
  std::vector<Resident> arguments_;
  std::vector<View> views_;
  std::vector<std::pair<std::size_t, ir::Array>> originals_;
  std::vector<Resident> results_;
};

/// Enough to last `seconds`, unless the arguments degenerate sooner. This is also the warm-up.
std::int64_t calls_per_round(Rounds& rounds, double seconds) {
  const std::int64_t abnormal_at_first = rounds.abnormal_values();
  std::int64_t calls = 1;
  while (rounds.run(2 * calls) < seconds && rounds.abnormal_values() <= abnormal_at_first) {
    calls *= 2;
  }
  return calls;
}

} // namespace

Timing time_kernel(const Kernel& kernel, Arguments arguments, double seconds) {
  constexpr std::size_t fewest_rounds = 3;
  constexpr std::size_t most_rounds = 100'000;
  Rounds rounds(kernel, std::move(arguments));
  const std::int64_t calls = calls_per_round(rounds, seconds / 50);
  std::vector<double> times;
  const Clock::time_point start = Clock::now();
  while (times.size() < fewest_rounds ||
         (times.size() < most_rounds && seconds_since(start) < seconds)) {
    times.push_back(rounds.run(calls) / static_cast<double>(calls));
  }
  std::ranges::sort(times);
  return {times[times.size() / 2], times.front(), std::ssize(times), calls};
}

} // namespace weir::driver
