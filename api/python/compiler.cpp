// What weir.Program asks of the compiler.
#include "api/python/bindings.hpp"
#include "api/python/device_array.hpp"
#include "api/python/lock.hpp"
#include "api/python/specialisation.hpp"
#include "api/python/workload.hpp"
#include "driver/pipeline.hpp"
#include "ir/format/json.hpp"
#include "ir/limits.hpp"
#include "runtime/files.hpp"
#include "viewer/page.hpp"
#include "viewer/picture.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>

#include <array>

namespace weir::python {
namespace {

/// The values, and the keywords of the last ones.
using Arguments = std::pair<nb::tuple, nb::tuple>;

Call call_of(const Arguments& arguments) {
  const auto& [values, keywords] = arguments;
  return {{PySequence_Fast_ITEMS(values.ptr()), values.size()},
          keywords.empty() ? nullptr : keywords.ptr()};
}

std::string string_of(const nb::bytes& bytes) {
  return {bytes.c_str(), bytes.size()};
}

nb::bytes bytes_of(const std::string& text) {
  return nb::bytes(text.data(), text.size());
}

Origin origin_of(nb::handle given, driver::Sizes sizes) {
  if (PyFunction_Check(given.ptr())) {
    return {{{}, std::move(sizes)}, nb::borrow(given)};
  }
  const auto field = [&](const char* name) {
    return string_of(nb::cast<nb::bytes>(given.attr(name)));
  };
  driver::Source source = driver::source_of({field("name"), field("text")}, field("entry"));
  source.sizes = std::move(sizes);
  return {std::move(source)};
}

nb::tuple read_source(const nb::bytes& path) {
  const auto [file, entry] = driver::split_entry(string_of(path));
  return nb::make_tuple(bytes_of(file),
                        bytes_of(runtime::read_file(file, ir::limits::json_bytes + 1)),
                        bytes_of(entry));
}

class Compiler {
public:
  Compiler(nb::handle origin, driver::Sizes sizes, const std::string& steps,
           const std::string& target, const std::string& arch, bool checked, bool optimise)
      : origin_(origin_of(origin, std::move(sizes))),
        options_{.target = driver::target_named(target),
                 .machine = driver::machine_for(driver::target_named(target), arch),
                 .schedule = transforms::parse_schedule({"<steps>", steps}),
                 .checked = checked},
        optimises_(optimise) {}

  bool is_annotated() const { return python::is_annotated(origin_); }

  void check() { scheduled({}); }

  std::string steps(const std::optional<Arguments>& arguments) {
    return to_string(transforms::applicable(scheduled(arguments)));
  }

  std::string to_json(const std::optional<Arguments>& arguments) {
    return ir::saved_json(scheduled(arguments));
  }

  std::string to_dot(const std::optional<Arguments>& arguments) {
    return viewer::to_dot(scheduled(arguments));
  }

  std::string to_svg(const std::optional<Arguments>& arguments) {
    const ir::Program program = scheduled(arguments);
    const Unlocked unlocked;
    return viewer::to_svg(program);
  }

  /// Of the latest call that needed a kernel, if there was one.
  std::optional<std::string> latest_svg() const {
    if (!latest_) {
      return std::nullopt;
    }
    const ir::Program graph = *latest_;
    const Unlocked unlocked;
    return viewer::to_svg(driver::schedule(graph, options_).program);
  }

  std::string to_html(const std::optional<Arguments>& arguments) {
    const Trace traced = trace_of(arguments);
    const ir::Program graph = arguments ? with_lengths(traced, call_of(*arguments)) : traced.graph;
    const Unlocked unlocked;
    return viewer::to_html(graph, options_for(traced));
  }

  Workload workload(const Arguments& arguments) {
    const Trace traced = trace_of(arguments);
    return {traced, call_of(arguments), options_for(traced)};
  }

  /// Leaves the code in the cache, where the first call finds it.
  void prepare() { compile(trace(origin_, {}, history_)); }

  std::unique_ptr<Specialisation> specialise(const Arguments& arguments) {
    const Call call = call_of(arguments);
    Trace traced = trace(origin_, call, history_);
    driver::Kernel kernel = compile(traced);
    latest_ = to_schedule(traced, arguments);
    return std::make_unique<Specialisation>(std::move(traced), std::move(kernel), call,
                                            dlpack_device(options_.target));
  }

  int traverse(visitproc visit, void* arg) const {
    Py_VISIT(origin_.function.ptr());
    return 0;
  }

private:
  Trace trace_of(const std::optional<Arguments>& arguments) {
    return trace(origin_, arguments ? std::optional(call_of(*arguments)) : std::nullopt, history_);
  }

  /// With no steps to take, the graph stays one for all lengths.
  ir::Program to_schedule(const Trace& traced, const std::optional<Arguments>& arguments) const {
    return arguments && !options_.schedule.empty() ? with_lengths(traced, call_of(*arguments))
                                                   : traced.graph;
  }

  ir::Program scheduled(const std::optional<Arguments>& arguments) {
    const ir::Program graph = to_schedule(trace_of(arguments), arguments);
    const Unlocked unlocked;
    return driver::schedule(graph, options_).program;
  }

  driver::Options options_for(const Trace& traced) const {
    driver::Options options = options_;
    options.passed_sizes = traced.passed_sizes;
    options.other_sources = traced.sources;
    if (optimises_ && options.schedule.empty() && !traced.graph.scheduled) {
      options.schedule = driver::automatic_schedule();
    }
    return options;
  }

  driver::Kernel compile(const Trace& traced) const {
    const Unlocked unlocked;
    return driver::compile(traced.graph, options_for(traced));
  }

  Origin origin_;
  driver::Options options_;
  bool optimises_;
  History history_;
  std::optional<ir::Program> latest_;
};

/// Shows the garbage collector the objects that an instance holds.
template <class Holder>
nb::type_slots traversal() {
  const traverseproc traverse = [](PyObject* self, visitproc visit, void* arg) {
    Py_VISIT(Py_TYPE(self));
    return nb::inst_ready(self) ? nb::inst_ptr<Holder>(self)->traverse(visit, arg) : 0;
  };
  static const std::array<PyType_Slot, 2> slots{
      {{Py_tp_traverse, reinterpret_cast<void*>(traverse)}}};
  return nb::type_slots(slots.data());
}

} // namespace

void define_compiler(nb::module_& module) {
  using namespace nb::literals;
  const nb::class_<Specialisation> specialisation(module, "Specialisation",
                                                  traversal<Specialisation>());
  nb::class_<Compiler>(module, "Compiler", traversal<Compiler>())
      .def(nb::init<nb::handle, driver::Sizes, const std::string&, const std::string&,
                    const std::string&, bool, bool>(),
           "origin"_a, "sizes"_a, "steps"_a, "target"_a, "arch"_a, "checked"_a, "optimise"_a)
      .def("is_annotated", &Compiler::is_annotated)
      .def("check", &Compiler::check)
      .def("steps", &Compiler::steps, "arguments"_a.none())
      .def("to_json", &Compiler::to_json, "arguments"_a.none())
      .def("to_dot", &Compiler::to_dot, "arguments"_a.none())
      .def("to_svg", &Compiler::to_svg, "arguments"_a.none())
      .def("latest_svg", &Compiler::latest_svg)
      .def("to_html", &Compiler::to_html, "arguments"_a.none())
      .def("workload", &Compiler::workload)
      .def("prepare", &Compiler::prepare)
      .def("specialise", &Compiler::specialise);
  module.def("read_source", read_source);
}

} // namespace weir::python
