#include "fft/distributed/processor.hpp"

#include "driver/pipeline.hpp"

#include <fmt/format.h>

namespace weir::fft::distributed {
namespace {

/// Each new pair of strides brings a few.
constexpr std::size_t most_plans = 256;

driver::View view_of(const Strided& array, ir::Type type, bool on_device) {
  return {array.data, type, array.shape, array.strides, true, false, on_device};
}

} // namespace

Strided Patch::part(const Box& inner, ir::Type type) const {
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < most_axes; ++axis) {
    offset += (inner.begin[axis] - box.begin[axis]) * strides[axis];
  }
  return {data + offset * bytes(type), inner.shape(), strides, is_far};
}

void Memory::reserve(std::int64_t bytes) {
  if (bytes <= bytes_) {
    return;
  }
  bytes_ = 0;
  on_host_ = {};
  if (device_) {
    device_->wait(nullptr);
    on_device_.reset();
    on_device_.emplace(device_, ir::Type::UInt8, std::array{bytes}, "a transform's workspace");
    device_->clear(data(), bytes, nullptr);
  } else {
    on_host_ = Buffer(bytes);
  }
  bytes_ = bytes;
}

std::byte* Memory::data() const {
  return on_device_ ? static_cast<std::byte*>(on_device_->view().data) : on_host_.data();
}

Processor::Processor(const Problem& problem, const fft::Options& options)
    : problem_(problem), options_(options),
      device_(options.machine.gpu ? driver::open_device(options.target, *options.machine.gpu)
                                  : nullptr),
      zero_(device_) {
  zero_.reserve(bytes(ir::Type::Complex128));
}

void Processor::copy(ir::Type type, const Strided& from, const Strided& to) {
  if (volume(to.shape) == 0 || from.data == to.data) {
    return;
  }
  const auto [source, target] = in_long_runs(from, to);
  const std::array views{view_of(source, type, device_ != nullptr),
                         view_of(target, type, device_ != nullptr)};
  if (device_) {
    copier(type).call(views);
  } else if (source.strides.back() == 1 && target.strides.back() == 1) {
    copy_rows(source, target, bytes(type));
  } else {
    driver::copy(views[0], views[1]);
  }
}

void Processor::clear(ir::Type type, const Strided& to) {
  const Strided rows = in_long_runs(to, to).second;
  if (device_ || rows.strides.back() != 1) {
    copy(type, {zero_.data(), to.shape}, to);
  } else {
    clear_rows(rows, bytes(type));
  }
}

void Processor::transform(const AxisSweep& sweep, ir::Type type, const Strided& from,
                          const Strided& to, Effort effort) {
  plan_for({sweep.axis, sweep.is_backward, type, from.shape, from.strides, to.strides,
            from.data == to.data, from.is_far, to.is_far},
           effort)
      ->run({.input = from.data, .output = to.data, .on_device = device_ != nullptr});
}

std::shared_ptr<const fft::Plan> Processor::plan_for(const Key& key, Effort effort) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = plans_.find(key); known != plans_.end()) {
    return known->second;
  }
  const auto& [number, is_backward, type, shape, from, to, in_place, reads_far, writes_far] = key;
  const Axis& axis = problem_.axes[number];
  fft::Request request{.shape = {shape.begin(), shape.end()},
                       .type = type,
                       .axes = {static_cast<std::int64_t>(number)},
                       .kind = axis.kind.value(),
                       .inverse = is_backward,
                       .norm = problem_.norm,
                       .input = {.strides = {from.begin(), from.end()}},
                       .output = {.strides = {to.begin(), to.end()}},
                       .in_place = in_place};
  if (is_backward && axis.kind == Kind::RealForward) {
    request.kind = Kind::RealBackward;
    request.real_length = axis.length;
  }
  fft::Options options = options_;
  options.effort = effort;
  options.reads_far = reads_far;
  options.writes_far = writes_far;
  const auto plan = std::make_shared<const fft::Plan>(translate(request).problem, options);
  if (plans_.size() == most_plans) {
    plans_.clear();
  }
  return plans_[key] = plan;
}

const driver::Kernel& Processor::copier(ir::Type type) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = copiers_.find(type); known != copiers_.end()) {
    return known->second;
  }
  const std::string text = fmt::format("def copy(a: weir.strided({0}[A, B, C, D]),\n"
                                       "         b: weir.strided({0}[A, B, C, D])):\n"
                                       "    b[:] = a\n",
                                       ir::name(type));
  const driver::Kernel kernel =
      driver::compile(driver::build_graph({driver::KernelText{{"<copy>", text}}}),
                      {options_.target, options_.machine, driver::automatic_schedule()});
  return copiers_.emplace(type, kernel).first->second;
}

} // namespace weir::fft::distributed
