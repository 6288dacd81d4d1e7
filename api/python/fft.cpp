// A plan of the C interface, for weir.fft.
#include "weir/fft.h"

#include "api/python/bindings.hpp"
#include "api/python/device_array.hpp"
#include "api/python/elements.hpp"
#include "api/python/errors.hpp"
#include "api/python/lock.hpp"
#include "api/python/operand.hpp"
#include "api/view.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>

namespace weir::python {
namespace {

using Extents = std::vector<std::int64_t>;

class Plan {
public:
  Plan(const Extents& shape, const std::string& type, const Extents& axes, const std::string& kind,
       bool inverse, const std::string& norm, std::optional<std::int64_t> real_length,
       const std::string& effort, const std::string& target, const std::string& arch, int threads,
       const Extents& input_strides, const Extents& output_strides, bool in_place,
       const std::optional<std::string>& imported)
      : target_(driver::target_named(target)) {
    const std::optional<ir::Type> element = ir::type_named(type);
    if (!element) {
      throw ir::InputError(fmt::format("a transform cannot take {}", type));
    }
    if (axes.empty()) {
      throw ir::InputError("the list of axes is empty");
    }
    weir_fft_options options{};
    options.axes = axes.data();
    options.axis_count = axes.size();
    options.kind = kind.c_str();
    options.inverse = inverse ? 1 : 0;
    options.norm = norm.c_str();
    options.real_length = real_length ? &*real_length : nullptr;
    options.effort = effort.c_str();
    options.target = target.c_str();
    options.arch = arch.c_str();
    options.threads = threads;
    options.input = {nullptr, input_strides.data(), input_strides.size()};
    options.output = {nullptr, output_strides.data(), output_strides.size()};
    options.in_place = in_place ? 1 : 0;
    options.imported = imported ? imported->c_str() : nullptr;
    weir_fft_plan* made = nullptr;
    check(weir_fft_plan_create(static_cast<int>(*element), static_cast<int>(shape.size()),
                               shape.data(), &options, &made));
    plan_.reset(made);
  }

  driver::View output() const { return api::driver_view(*weir_fft_plan_output(plan_.get()), 1); }

  /// Without an output it makes one, beside the input.
  nb::object run(nb::handle input, nb::object output) const {
    Operand from;
    Operand to;
    const driver::View& source = from.read_array(input, "the input");
    if (output.is_none()) {
      output = new_output(source.on_device);
    }
    const std::array views{c_view(source), c_view(to.read_array(output, "the output"))};
    {
      const Unlocked unlocked;
      check(weir_fft_plan_call(plan_.get(), views.data(), views.size()));
    }
    return output;
  }

  template <auto Describe>
  std::string text() const {
    char* made = nullptr;
    check(Describe(plan_.get(), &made));
    const std::unique_ptr<char, decltype(&std::free)> owner(made, std::free);
    return made;
  }

private:
  nb::object new_output(bool on_device) const {
    const driver::View view = output();
    if (!on_device || !driver::info_of(target_).platform) {
      return new_array(view.type, view.shape, "output");
    }
    const auto device = driver::open_device(target_, driver::machine_for(target_).gpu.value());
    return nb::cast(DeviceArray(api::new_result(view.type, view.shape, "output", device),
                                dlpack_device(target_)));
  }

  driver::Target target_;
  std::unique_ptr<weir_fft_plan, decltype(&weir_fft_plan_free)> plan_{nullptr, weir_fft_plan_free};
};

} // namespace

void define_fft(nb::module_& module) {
  using namespace nb::literals;
  using Text = const std::string&;
  nb::class_<Plan>(module, "FftPlan")
      .def(nb::init<const Extents&, Text, const Extents&, Text, bool, Text,
                    std::optional<std::int64_t>, Text, Text, Text, int, const Extents&,
                    const Extents&, bool, const std::optional<std::string>&>(),
           "shape"_a, "type"_a, "axes"_a, "kind"_a, "inverse"_a, "norm"_a, "real_length"_a.none(),
           "effort"_a, "target"_a, "arch"_a, "threads"_a, "input_strides"_a, "output_strides"_a,
           "in_place"_a, "imported"_a.none(), nb::call_guard<Unlocked>())
      .def_prop_ro("output_shape", [](const Plan& plan) { return tuple_of(plan.output().shape); })
      .def_prop_ro("output_dtype", [](const Plan& plan) { return dtype_of(plan.output().type); })
      .def("run", &Plan::run, "input"_a.none(), "output"_a.none())
      .def("explain", &Plan::text<weir_fft_plan_explain>)
      .def("exported", &Plan::text<weir_fft_plan_export>);
}

} // namespace weir::python
