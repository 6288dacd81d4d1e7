#include "api/python/workload.hpp"

#include "api/python/bindings.hpp"
#include "api/python/lock.hpp"
#include "driver/number.hpp"
#include "driver/tune/tuner.hpp"
#include "ir/dft.hpp"
#include "viewer/page.hpp"

#include <nanobind/stl/string.h>

#include <algorithm>

namespace weir::python {
namespace {

ir::Array copy_of(const driver::Slot& slot, const driver::View& view,
                  const driver::Options& options) {
  if (slot.kind != driver::Slot::Kind::Array && view.shape.empty() && !view.on_device) {
    return driver::array_of(scalar_for(slot, view));
  }
  ir::Array array = ir::Array::zeros(view.type, {view.shape.begin(), view.shape.end()}, slot.name);
  if (!view.on_device) {
    copy(view, driver::view_of(array));
  } else if (options.machine.gpu && is_dense(view)) {
    const auto device = open_device(options.target, *options.machine.gpu);
    check_residence(*device, view, "argument " + slot.name);
    download(*device, view, driver::view_of(array), nullptr);
  } else {
    throw ir::InputError("argument " + slot.name +
                         " is on a device, so it must be dense and the target a GPU");
  }
  return array;
}

/// Whether Ctrl-C was pressed. Whatever else a signal's handler raises is thrown.
bool is_interrupted() {
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() == 0) {
    return false;
  }
  if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt) == 0) {
    throw nb::python_error();
  }
  PyErr_Clear();
  return true;
}

/// Calls `use` with the arguments, in the order of the signature.
void with_views(const Trace& trace, const Call& call, const auto& use) {
  Findings findings(trace.guards);
  ir::ensure(findings.gather(trace.guards, call), "a call passes the guards of its own trace");
  const driver::Signature signature = driver::signature_of(trace.graph, trace.passed_sizes);
  std::vector<driver::View> views;
  views.reserve(signature.arguments.size());
  for (const driver::Slot& slot : signature.arguments) {
    views.push_back(
        findings.view(std::ranges::find(trace.inputs, slot.name) - trace.inputs.begin()));
  }
  use(signature, views);
}

} // namespace

ir::Program with_lengths(const Trace& trace, const Call& call) {
  ir::Program program = trace.graph;
  if (!ir::length_symbols(program).empty()) {
    with_views(trace, call, [&](const driver::Signature&, std::span<const driver::View> views) {
      program = driver::as_called(program, {.passed_sizes = trace.passed_sizes}, views);
    });
  }
  return program;
}

Workload::Workload(const Trace& trace, const Call& call, driver::Options options)
    : program_(trace.graph), options_(std::move(options)) {
  with_views(trace, call,
             [&](const driver::Signature& signature, std::span<const driver::View> views) {
               for (std::size_t i = 0; i < views.size(); ++i) {
                 arguments_.push_back(copy_of(signature.arguments[i], views[i], options_));
               }
             });
}

Workload::Profiled Workload::profile(double seconds) const {
  const Unlocked unlocked;
  return {driver::profile(program_, options_, arguments_, seconds), options_};
}

nb::tuple Workload::tune(double seconds, nb::handle progress) const {
  bool has_stopped = false;
  const auto report = [&](const driver::TuneProgress& now) {
    const nb::gil_scoped_acquire locked;
    try {
      progress(now.elapsed_seconds, now.counts.tried, now.best_seconds, now.auto_seconds);
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_KeyboardInterrupt)) {
        throw;
      }
      has_stopped = true;
    }
  };
  const auto should_stop = [&] { return has_stopped = has_stopped || is_interrupted(); };
  const driver::Tuned tuned = [&] {
    const Unlocked unlocked;
    return driver::tune(program_, options_, arguments_, {seconds, report, should_stop});
  }();
  return nb::make_tuple(schedule_text(tuned),
                        tuned.wrong_results.empty() ? "" : describe(tuned.wrong_results));
}

void define_workload(nb::module_& module) {
  using Profiled = Workload::Profiled;
  nb::class_<Profiled>(module, "Profiled")
      .def("to_text",
           [](const Profiled& self) {
             const std::string text = to_text(self.profile); // a file's name need not be UTF-8
             return nb::bytes(text.data(), text.size());
           })
      .def("to_json", [](const Profiled& self) { return to_json(self.profile); })
      .def("to_html", [](const Profiled& self) {
        const Unlocked unlocked;
        return viewer::to_html(self.profile.program, self.options, &self.profile);
      });
  nb::class_<Workload>(module, "Workload")
      .def("profile", &Workload::profile)
      .def("tune", &Workload::tune);
}

} // namespace weir::python
