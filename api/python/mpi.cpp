// Distributed plans, for weir.mpi.
#include "api/python/bindings.hpp"
#include "api/python/device_array.hpp"
#include "api/python/elements.hpp"
#include "api/python/lock.hpp"
#include "api/python/operand.hpp"
#include "fft/distributed/plan.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <fmt/format.h>

#include <deque>

namespace weir::python {
namespace {

using namespace fft::distributed;

/// A kernel is a function from the names of its leading types to its file's name, text and entry.
using StepTuple = std::tuple<std::string, std::int64_t, std::int64_t, nb::object>;

template <class T>
void read(T& target, nb::handle object, const char* name) {
  if (!nb::try_cast(object.attr(name), target)) {
    throw ir::InputError(fmt::format("{} cannot be {}", name, nb::repr(object.attr(name)).c_str()));
  }
}

LayoutRequest layout_of(nb::handle given) {
  LayoutRequest layout;
  read(layout.grid, given, "grid");
  read(layout.axes, given, "axes");
  read(layout.order, given, "order");
  read(layout.begin, given, "begin");
  read(layout.end, given, "end");
  return layout;
}

/// All that describes a plan. Making it is one rank's work.
struct Description {
  explicit Description(nb::handle given) {
    std::string type;
    std::string norm;
    read(type, given, "type");
    read(norm, given, "norm");
    if (!ir::type_named(type)) {
      throw ir::InputError(fmt::format("a distributed array cannot hold {}", type));
    }
    request = {.type = *ir::type_named(type),
               .norm = fft::norm_named(norm),
               .input = layout_of(given.attr("input")),
               .output = layout_of(given.attr("output"))};
    read(request.shape, given, "shape");
    read(request.kinds, given, "kinds");
    read(request.prune, given, "prune");
    read(request.modes, given, "modes");
    read(request.domain, given, "domain");
    read(options.effort, given, "effort");
    read(options.target, given, "target");
    read(options.threads, given, "threads");
    read(options.exchange, given, "exchange");
    read(options.chunks, given, "chunks");
    read(options.gpu_aware, given, "gpu_aware");
  }

  Request request;
  OptionsRequest options;
};

/// The views of some arrays, which must outlive it.
class Arrays {
public:
  Arrays(const nb::list& arrays, std::string_view side) {
    for (const nb::handle array : arrays) {
      views_.push_back(operands_.emplace_back().read_array(array, side));
    }
  }

  Views views() const { return views_; }

private:
  std::deque<Operand> operands_;
  std::vector<driver::View> views_;
};

/// For a thread that has let go of Python's lock.
driver::Source source_of(nb::handle kernel, std::span<const ir::Type> leading) {
  const nb::gil_scoped_acquire locked;
  try {
    nb::list types;
    for (const ir::Type type : leading) {
      types.append(std::string(ir::name(type)));
    }
    const nb::object parts = kernel(types);
    const auto part = [&](int number) {
      const auto bytes = nb::cast<nb::bytes>(parts[number]);
      return std::string(bytes.c_str(), bytes.size());
    };
    return driver::source_of({part(0), part(1)}, part(2));
  } catch (const nb::python_error& error) {
    throw ir::InputError::rendered(nb::str(error.value()).c_str());
  }
}

Chain chain_of(const Plan& plan, const std::vector<StepTuple>& given, std::int64_t variables) {
  std::vector<Step> steps;
  for (const auto& [name, axis, order, kernel] : given) {
    Step& step = steps.emplace_back(Step{name, axis, order});
    if (!kernel.is_none()) {
      step.kernel = [function = nb::handle(kernel)](std::span<const ir::Type> leading) {
        return formula_of(source_of(function, leading))(leading);
      };
    }
  }
  const Unlocked unlocked;
  return plan.chain(steps, variables);
}

nb::tuple share_of(const Outline& outline, bool of_spectrum) {
  const Share share = outline.share(of_spectrum);
  const auto cut = [&](const Index& all) {
    return tuple_of(std::span(all).first(outline.problem.rank));
  };
  const auto order = std::span(share.order).last(outline.problem.rank);
  return nb::make_tuple(dtype_of(share.type), cut(share.shape), cut(share.box.begin),
                        cut(share.box.end), std::vector(order.begin(), order.end()),
                        share.distribution.grid(), share.distribution.axes(),
                        share.distribution.has_boxes());
}

nb::tuple tuple_of(const Cost& cost) {
  return nb::make_tuple(cost.messages, cost.bytes_sent, cost.workspace_bytes);
}

void call(const Chain& chain, const nb::list& inputs, const nb::list& outputs,
          const std::vector<double>& scalars) {
  std::optional<Arrays> from;
  std::optional<Arrays> to;
  chain.ranks().alone([&] {
    from.emplace(inputs, "an input");
    to.emplace(outputs, "an output");
  });
  const Unlocked unlocked;
  chain.call(from->views(), to->views(), scalars);
}

nb::object new_device_array(const Outline& outline, bool of_spectrum) {
  const Share share = outline.share(of_spectrum);
  const Index shape = share.box.shape();
  const fft::Options& local = outline.options.local;
  return nb::cast(DeviceArray(
      api::new_result(share.type, std::span(shape).first(outline.problem.rank), "output",
                      driver::open_device(local.target, local.machine.gpu.value())),
      dlpack_device(local.target)));
}

} // namespace

void define_mpi(nb::module_& module) {
  const nb::call_guard<Unlocked> unlocked;
  nb::class_<Ranks>(module, "MpiRanks")
      .def(nb::init<int>(), unlocked)
      .def(
          "fail", [](const Ranks& ranks, const std::string& text) { ranks.fail({false, text}); },
          unlocked);
  nb::class_<Description>(module, "MpiDescription").def(nb::init<nb::handle>());
  nb::class_<Outline>(module, "MpiOutline")
      .def_static("preview",
                  [](const Description& given, std::int64_t rank, std::int64_t ranks) {
                    return preview(given.request, options_of(given.options), rank, ranks);
                  })
      .def_prop_ro("is_on_gpu", [](const Outline& outline) { return outline.strategy.is_on_gpu; })
      .def("share", share_of)
      .def("wavenumbers", &Outline::wavenumbers)
      .def("new_device_array", new_device_array)
      .def("cost",
           [](const Outline& outline, bool is_backward, std::int64_t variables) {
             return tuple_of(outline.cost(outline.transform(is_backward, variables)));
           })
      .def("explain",
           [](const Outline& outline) { return outline.explain(outline.transform(false, 1)); });
  nb::class_<Chain>(module, "MpiChain")
      .def_prop_ro("scalars", [](const Chain& chain) { return chain.phases().scalars; })
      .def_prop_ro("results",
                   [](const Chain& chain) { return chain.phases().all.back().after().variables; })
      .def_prop_ro("gives_spectra", [](const Chain& chain) { return chain.phases().gives_spectra; })
      .def("cost",
           [](const Chain& chain) { return tuple_of(chain.outline().cost(chain.phases())); })
      .def("explain", [](const Chain& chain) { return chain.outline().explain(chain.phases()); })
      .def("call", call);
  nb::class_<Plan>(module, "MpiPlan")
      .def(
          "__init__",
          [](Plan* self, const Ranks& ranks, const Description& given) {
            new (self) Plan(ranks, given.request, given.options);
          },
          unlocked)
      .def_prop_ro("outline", &Plan::outline)
      .def("chain", chain_of);
}

} // namespace weir::python
