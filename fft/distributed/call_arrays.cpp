#include "fft/distributed/call_arrays.hpp"

#include "driver/overlap.hpp"
#include "fft/refuse.hpp"

namespace weir::fft::distributed {
namespace {

std::string name_of(std::string_view side, std::size_t number, std::size_t count) {
  return count == 1 ? fmt::format("the {}", side) : fmt::format("{} {}", side, number);
}

void check(const driver::View& view, const std::string& name, const Share& share,
           std::size_t rank) {
  const Index shape = share.box.shape();
  const driver::Extents wanted = std::span(shape).first(rank);
  if (view.type != share.type || !std::ranges::equal(view.shape, wanted)) {
    refuse("{} is {}, but the box {} needs {}", name, driver::describe(view.type, view.shape),
           to_string(share.box, rank), driver::describe(share.type, wanted));
  }
  if (!driver::reach_of(view)) {
    refuse("the strides of {} reach past any memory", name);
  }
  if (share.box.volume() > 0 && view.data == nullptr) {
    refuse("{} is a null pointer", name);
  }
  if (reinterpret_cast<std::uintptr_t>(view.data) % bytes(ir::real_type(view.type)) != 0) {
    refuse("{} is not aligned for {}", name, ir::name(view.type));
  }
}

void check_outputs(Views outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::string name = name_of("output", i, outputs.size());
    if (!outputs[i].writable) {
      refuse("{} is read-only", name);
    }
    if (driver::repeats_elements(outputs[i])) {
      refuse("the strides of {} make its elements overlap each other", name);
    }
    for (std::size_t other = 0; other < i; ++other) {
      if (driver::share_memory(outputs[other], outputs[i])) {
        refuse("outputs {} and {} share memory", other, i);
      }
    }
  }
}

Patch patch_of(const driver::View& view, const Box& box) {
  Patch patch{box, static_cast<std::byte*>(view.data)};
  std::ranges::copy(driver::strides_of(view), patch.strides.begin());
  return patch;
}

bool is_same(const driver::View& a, const driver::View& b) {
  return a.data == b.data && a.type == b.type && std::ranges::equal(a.shape, b.shape) &&
         driver::strides_of(a) == driver::strides_of(b);
}

} // namespace

CallArrays::CallArrays(const Outline& outline, const Phases& phases,
                       std::shared_ptr<driver::Device> device, Views inputs, Views outputs)
    : device_(std::move(device)) {
  if (device_) {
    device_->wait_for_all(); // the inputs may come from any stream
  }
  const auto take = [&](Views given, bool is_input, std::size_t count,
                        std::vector<Patch>& patches) {
    const std::string_view side = is_input ? "input" : "output";
    if (given.size() != count) {
      refuse("the call has {} {}s, but needs {}", given.size(), side, count);
    }
    const Share share = outline.share(is_input ? phases.takes_spectra : phases.gives_spectra);
    std::vector<driver::View> views;
    for (const driver::View& view : given) {
      const std::string name = name_of(side, views.size(), count);
      check(view, name, share, outline.problem.rank);
      patches.push_back(patch_of(views.emplace_back(placed(view, name, is_input)), share.box));
    }
    return views;
  };
  twins_.reserve(inputs.size() + outputs.size()); // the views point into them
  const auto read = take(inputs, true, phases.all.front().before.variables, inputs_);
  const auto written = take(outputs, false, phases.all.back().after().variables, outputs_);
  check_outputs(outputs);

  arrangement_.outputs_are_packed = std::ranges::all_of(outputs_, [&](const Patch& patch) {
    return is_dense(patch.box.shape(), patch.strides, outline.problem.input.order);
  });
  bool is_exact = true;
  for (std::size_t i = 0; i < read.size(); ++i) {
    for (std::size_t o = 0; o < written.size(); ++o) {
      if (driver::share_memory(read[i], written[o])) {
        arrangement_.is_in_place = true;
        is_exact = is_exact && i == o && is_same(read[i], written[o]);
      }
    }
  }
  arrangement_.is_exactly_in_place = arrangement_.is_in_place && is_exact;
}

CallArrays::~CallArrays() {
  if (device_) {
    driver::ignoring_failure([&] { device_->wait(nullptr); });
  }
}

driver::View CallArrays::placed(const driver::View& view, const std::string& name, bool is_input) {
  if (!device_) {
    if (view.on_device) {
      refuse("{} is on a device, but the plan was not made for a GPU", name);
    }
    return view;
  }
  driver::check_residence(*device_, view, name);
  if (view.on_device) {
    return view;
  }
  const driver::View twin =
      twins_
          .emplace_back(driver::DeviceArray(device_, view.type, view.shape, name),
                        is_input ? std::nullopt : std::optional(view))
          .first.view();
  if (is_input) {
    driver::upload(*device_, view, twin, nullptr);
  }
  return twin;
}

void CallArrays::finish() const {
  for (const auto& [twin, output] : twins_) {
    if (output) {
      driver::download(*device_, twin.view(), *output, nullptr);
    }
  }
  if (device_) {
    device_->wait(nullptr);
  }
}

} // namespace weir::fft::distributed
