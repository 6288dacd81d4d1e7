#include "api/python/trace.hpp"

#include "api/python/elements.hpp"
#include "driver/signature.hpp"

#include <fmt/format.h>
#include <nanobind/stl/string.h>

#include <algorithm>

namespace weir::python {
namespace {

using Parameters = std::vector<frontend::ParameterSummary>;

/// One try at a trace. It keeps its tracer if the front end refuses.
class Attempt {
public:
  Attempt(const Origin& origin, const std::optional<Call>& call, History& history,
          std::optional<std::set<std::string>> open = {})
      : origin_(&origin), call_(call), tracer_(call.value_or(Call{}), history, std::move(open)),
        options_{.sizes = origin.source.sizes, .host = &tracer_} {
    if (origin.function) {
      options_.function =
          tracer_.constant(origin.function, nb::str(origin.function.attr("__name__")).c_str());
      tracer_.describe(*options_.function);
      file_ = {tracer_.sources().at(0)};
    } else if (const auto* text = std::get_if<driver::KernelText>(&origin.source.content)) {
      file_ = text->file;
      options_.entry = text->entry;
    }
  }

  const std::vector<std::string>& variables() const { return tracer_.variables(); }

  /// As the caller passes them, so a split array is two.
  Parameters parameters() const {
    Parameters passed;
    if (!file_) {
      for (const driver::Slot& slot : driver::signature_of(stored_graph()).arguments) {
        if (slot.kind != driver::Slot::Kind::Size) {
          passed.push_back({.name = slot.name,
                            .annotated = true,
                            .split = slot.container.layout.complex == ir::ComplexLayout::Split});
        }
      }
      return passed;
    }
    for (frontend::ParameterSummary& parameter : frontend::parameters(*file_, options_)) {
      if (parameter.split) {
        passed.emplace_back(parameter).name += "_re";
        parameter.name += "_im";
      }
      passed.push_back(parameter);
    }
    return passed;
  }

  Trace run() {
    const Parameters declared = parameters();
    for (const frontend::ParameterSummary& parameter : declared) {
      tracer_.reserve(parameter.name);
    }
    if (call_) {
      bind(declared);
      pass_annotated(declared);
    }
    Trace result{file_ ? frontend::parse(*file_, options_) : stored_graph()};
    if (call_) {
      result.passed_sizes = pass_sizes(result.graph);
    }
    result.guards = tracer_.guards();
    result.inputs = tracer_.inputs();
    result.sources = tracer_.sources();
    result.returned = tracer_.returned().value_or(returned_by(result.graph));
    return result;
  }

private:
  ir::Program stored_graph() const {
    ir::Program graph = driver::build_graph(origin_->source);
    for (auto& [container, by_value] : graph.parameters) {
      container.layout.strided |= !by_value && options_.strided.contains(container.name);
    }
    return graph;
  }

  /// Matches the arguments as Python would. Those that are left over should be sizes.
  void bind(const Parameters& declared) {
    const std::size_t count = call_->arguments.size();
    const std::size_t positional = count - (call_->keywords ? nb::len(call_->keywords) : 0);
    for (std::size_t i = 0; i < positional; ++i) {
      if (i < declared.size() && declared[i].takes_position) {
        options_.objects[declared[i].name] = tracer_.argument(i, declared[i].name);
      } else {
        extra_positions_.push_back(i);
      }
    }
    for (std::size_t i = positional; i < count; ++i) {
      const auto name = nb::cast<std::string>(call_->keywords[i - positional]);
      const auto parameter = std::ranges::find(declared, name, &frontend::ParameterSummary::name);
      if (parameter == declared.end() || !parameter->takes_keyword) {
        extra_keywords_.emplace(name, i);
      } else if (!options_.objects.emplace(name, tracer_.argument(i, name)).second) {
        throw ir::InputError(fmt::format("argument {} is given twice", name));
      }
    }
    for (const frontend::ParameterSummary& parameter : declared) {
      if (!parameter.has_default && !options_.objects.contains(parameter.name)) {
        throw ir::InputError(fmt::format("argument {} is missing", parameter.name));
      }
    }
  }

  Handle object_for(const frontend::ParameterSummary& parameter) {
    if (const auto given = options_.objects.find(parameter.name); given != options_.objects.end()) {
      return given->second;
    }
    if (options_.function) {
      return tracer_.default_of(*options_.function, parameter.name);
    }
    if (!parameter.default_number) {
      throw ir::InputError(fmt::format("argument {} is missing", parameter.name));
    }
    return tracer_.constant(python_scalar(*parameter.default_number), parameter.name);
  }

  /// The graph will take the strides of each array that is not dense.
  void pass_annotated(const Parameters& declared) {
    for (const frontend::ParameterSummary& parameter : declared) {
      const std::string& name = parameter.name;
      if (parameter.annotated && !tracer_.pass(object_for(parameter), name)) {
        options_.strided.insert(parameter.split ? name.substr(0, name.rfind('_')) : name);
      }
    }
  }

  std::set<std::string> pass_sizes(const ir::Program& graph) {
    std::map<std::string, std::size_t> positions = extra_keywords_;
    auto next = extra_positions_.begin();
    for (const driver::Slot& slot : driver::signature_of(graph).arguments) {
      if (slot.kind != driver::Slot::Kind::Size || positions.contains(slot.name)) {
        continue;
      }
      if (next == extra_positions_.end()) {
        throw ir::InputError(
            fmt::format("no argument gives the size {0}; give its value, as in {0}=64", slot.name));
      }
      positions.emplace(slot.name, *next++);
    }
    if (next != extra_positions_.end()) {
      throw ir::InputError(fmt::format("{} takes {} positional argument{}, but got {}", graph.name,
                                       *next, *next == 1 ? "" : "s", extra_positions_.back() + 1));
    }
    std::set<std::string> passed;
    for (const auto& [name, position] : positions) {
      if (std::ranges::count(graph.sizes, name) == 0) {
        throw ir::InputError(
            fmt::format("{} has no parameter or size that takes the keyword {}", graph.name, name));
      }
      tracer_.pass(tracer_.argument(position, name), name);
      passed.insert(name);
    }
    return passed;
  }

  /// A graph does not say which of its scalars were Python's.
  static host::Returned returned_by(const ir::Program& graph) {
    using Kind = host::Returned::Kind;
    host::Returned all{Kind::Tuple};
    for (const ir::Container& result : graph.results) {
      all.items.push_back({result.shape.empty() ? Kind::NumPyScalar : Kind::Array});
    }
    if (graph.returns_tuple) {
      return all;
    }
    return all.items.empty() ? host::Returned{} : all.items.front();
  }

  const Origin* origin_;
  std::optional<Call> call_;
  Tracer tracer_;
  frontend::Options options_;
  std::optional<ir::SourceFile> file_; // none for a graph
  std::vector<std::size_t> extra_positions_;
  std::map<std::string, std::size_t> extra_keywords_;
};

/// For a kernel that needs some numbers as constants, such as an axis. It starts with all of them
/// so, and then opens each that it can.
Trace trace_with_constants(const Origin& origin, const std::optional<Call>& call,
                           History& history) {
  std::set<std::string> open;
  Attempt closed(origin, call, history, open);
  Trace best = closed.run();
  for (const std::string& name : closed.variables()) {
    open.insert(name);
    try {
      best = Attempt(origin, call, history, open).run();
    } catch (const ir::InputError&) {
      open.erase(name);
    }
  }
  return best;
}

} // namespace

bool is_annotated(const Origin& origin) {
  History unused;
  return std::ranges::all_of(Attempt(origin, {}, unused).parameters(),
                             &frontend::ParameterSummary::annotated);
}

Trace trace(const Origin& origin, const std::optional<Call>& call, History& history) {
  Attempt first(origin, call, history);
  try {
    return first.run();
  } catch (const ir::InputError&) {
    if (first.variables().empty()) {
      throw;
    }
  }
  return trace_with_constants(origin, call, history);
}

} // namespace weir::python
