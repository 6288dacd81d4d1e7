#include "driver/timing.hpp"

#include "driver/race.hpp"
#include "ir/from_data.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace weir::driver {
namespace {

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

} // namespace

/// An array where a kernel wants it: on its device if it has one.
class Bench::Resident {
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

  void clear() {
    std::ranges::fill(host_.data, std::byte{0});
    if (twin_) {
      assign(host_);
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

Bench::Bench(const ir::Program& program, const Kernel& kernel, Arguments arguments)
    : signature_(kernel.signature()), device_(kernel.device()),
      options_{.results_on_device = device_ != nullptr} {
  const std::set<std::string> steering = steering_containers(program);
  arguments_.reserve(arguments.size()); // the views point into them
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Slot& slot = signature_.arguments[i];
    if (slot.written) {
      originals_.emplace_back(i, arguments[i]);
      steers_next_call_ = steers_next_call_ || steering.contains(slot.container.name);
    }
    arguments_.emplace_back(std::move(arguments[i]),
                            slot.kind == Slot::Kind::Array ? device_ : nullptr, slot.name);
    views_.push_back(arguments_.back().view());
  }
  std::vector<ir::Array> results = kernel.call(views_);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Slot& slot = signature_.results[i];
    results_.emplace_back(std::move(results[i]), options_.is_on_device(slot) ? device_ : nullptr,
                          slot.name);
  }
}

Bench::~Bench() = default;

double Bench::run(const Kernel& kernel, std::int64_t calls) {
  for (auto& [position, original] : originals_) {
    arguments_[position].assign(original);
  }
  const Allocate reuse = [&](std::size_t result, const Slot&, Extents) {
    return results_[result].view().data;
  };
  wait();
  const Stopwatch watch;
  for (std::int64_t call = 0; call < calls; ++call) {
    kernel.call(views_, reuse, options_);
  }
  wait();
  return watch.seconds();
}

std::int64_t Bench::calls_per_round(const Kernel& kernel, double seconds) {
  const std::int64_t abnormal_at_first = abnormal_values();
  std::int64_t calls = 1;
  while (!steers_next_call_ && run(kernel, 2 * calls) < seconds &&
         abnormal_values() <= abnormal_at_first) {
    calls *= 2;
  }
  return calls;
}

void Bench::clear_results() {
  std::ranges::for_each(results_, &Resident::clear);
}

std::vector<Bench::Output> Bench::outputs() {
  std::vector<Output> outputs;
  outputs.reserve(originals_.size() + results_.size());
  for (const auto& [position, original] : originals_) {
    outputs.push_back({signature_.arguments[position].name, &arguments_[position].contents()});
  }
  for (std::size_t i = 0; i < results_.size(); ++i) {
    outputs.push_back({signature_.results[i].name, &results_[i].contents()});
  }
  return outputs;
}

/// The floats in written arguments that are zero, denormal or not finite.
std::int64_t Bench::abnormal_values() {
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

void Bench::wait() const {
  if (device_) {
    device_->wait(options_.stream);
  }
}

Timing time_kernel(const ir::Program& program, const Kernel& kernel, Arguments arguments,
                   double seconds) {
  constexpr std::size_t fewest_rounds = 3;
  constexpr std::size_t most_rounds = 100'000;
  Bench bench(program, kernel, std::move(arguments));
  const std::int64_t calls = bench.calls_per_round(kernel, seconds / 50);
  std::vector<double> times;
  const Stopwatch watch;
  while (times.size() < fewest_rounds ||
         (times.size() < most_rounds && watch.seconds() < seconds)) {
    times.push_back(bench.run(kernel, calls) / static_cast<double>(calls));
  }
  return {lower_median(times), std::ranges::min(times), std::ssize(times), calls};
}

} // namespace weir::driver
