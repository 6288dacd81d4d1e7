#include "fft/distributed/phases.hpp"

#include "fft/refuse.hpp"

#include <fmt/ranges.h>

#include <ranges>

namespace weir::fft::distributed {
namespace {

constexpr std::int64_t most_variables = 1024;

class Builder {
public:
  Builder(const Problem& problem, const Route& route, driver::Target target, bool takes_spectra,
          std::size_t variables)
      : problem_(&problem), route_(&route), target_(target) {
    phases_.takes_spectra = phases_.gives_spectra = takes_spectra;
    phases_.all = {takes_spectra ? Phase{route.size() - 1,
                                         {problem.output_type(), problem.output_shape(), variables}}
                                 : Phase{0, {problem.type, problem.input_shape(), variables}}};
  }

  void add(const Step& step) {
    if (step.name == "forward" || step.name == "backward") {
      add_transform(step.name == "backward");
      names_.push_back(step.name);
    } else if (step.name == "convolution") {
      require_dealiased();
      for (const char* name : {"backward", "product", "forward"}) {
        add({name});
      }
    } else {
      add_operator(formula_for(step));
      names_.back() +=
          step.name == "derivative" ? fmt::format("({}, {})", step.axis, step.order) : "";
    }
  }

  Phases finish() {
    const std::size_t variables = phases_.all.front().before.variables;
    phases_.description = fmt::format("{} of {} variable{}", fmt::join(names_, ", "), variables,
                                      variables == 1 ? "" : "s");
    return std::move(phases_);
  }

private:
  Field field() const { return phases_.all.back().after(); }

  void add_sweep(std::size_t number, bool is_backward) {
    const Axis& axis = problem_->axes[number];
    Field after = field();
    after.shape[number] = is_backward ? axis.length : axis.modes;
    if (axis.kind == Kind::RealForward) {
      after.type = is_backward ? problem_->type : problem_->output_type();
    }
    phases_.all.back().tasks.push_back({AxisSweep{number, is_backward}, field(), after});
  }

  /// Its first stop is where the data lies already.
  void add_transform(bool is_backward) {
    if (is_backward != phases_.gives_spectra) {
      refuse("the transforms of a chain must go forward and backward in turn");
    }
    for (std::size_t count = 0; count < route_->size(); ++count) {
      const std::size_t stop = is_backward ? route_->size() - 1 - count : count;
      if (count > 0) {
        phases_.all.push_back({stop, field()});
      }
      const std::vector<std::size_t>& axes = (*route_)[stop].axes;
      for (std::size_t i = 0; i < axes.size(); ++i) {
        add_sweep(axes[is_backward ? axes.size() - 1 - i : i], is_backward);
      }
    }
    phases_.gives_spectra = !is_backward;
  }

  void require_dealiased() const {
    if (field().variables != 2) {
      refuse("a convolution takes 2 variables, not {}", field().variables);
    }
    for (std::size_t number = 0; number < problem_->rank; ++number) {
      const Axis& axis = problem_->axes[number];
      if (axis.first_wave() != 0) {
        refuse("a product of two waves of {}, as along axis {}, is no sum of such waves, so a "
               "convolution would alias however it is pruned",
               kind_word(axis), number);
      }
      // Complex data may also keep a lowest mode that has no partner.
      const bool is_unpaired = axis.kind == Kind::Forward && ir::is_complex(problem_->type) &&
                               3 * axis.modes <= 2 * axis.length;
      if (axis.modes > axis.dealiased_modes() && !is_unpaired) {
        refuse("a convolution would alias: axis {} keeps {} modes, and its {} points allow {}; "
               "prune the plan by the 2/3 rule",
               number, axis.modes, axis.length, axis.dealiased_modes());
      }
    }
  }

  Formula formula_for(const Step& step) const {
    const std::size_t variables = field().variables;
    if (step.name == "kernel" && step.kernel) {
      return step.kernel;
    }
    if (step.name == "product") {
      return product(variables);
    }
    const Formula spectral =
        step.name == "derivative"          ? derivative(*problem_, step.axis, step.order, variables)
        : step.name == "laplacian"         ? laplacian(*problem_, variables)
        : step.name == "inverse_laplacian" ? inverse_laplacian(*problem_, variables)
                                           : nullptr;
    if (!spectral) {
      refuse("there is no step '{}'; choose from forward, backward, derivative, laplacian, "
             "inverse_laplacian, product and convolution, or give a kernel",
             step.name);
    }
    if (!phases_.gives_spectra) {
      refuse("{} acts on a spectrum, so it goes after forward or before backward", step.name);
    }
    return spectral;
  }

  void add_operator(const Formula& formula) {
    Field after = field();
    if (!ir::is_float(ir::real_type(after.type))) {
      refuse("an operator takes floats or complex numbers, not {}", ir::name(after.type));
    }
    const Operator made(formula, *problem_, {after.type, after.variables, phases_.gives_spectra},
                        target_);
    after.variables = made.results();
    for (const std::string& name : made.scalars()) {
      if (std::ranges::count(phases_.scalars, name) == 0) {
        phases_.scalars.push_back(name);
      }
    }
    phases_.all.back().tasks.push_back({made, field(), after});
    names_.push_back(made.name());
  }

  const Problem* problem_;
  const Route* route_;
  driver::Target target_;
  Phases phases_;
  std::vector<std::string> names_;
};

} // namespace

bool Phase::transforms(std::size_t axis) const {
  return std::ranges::any_of(tasks, [&](const Task& task) {
    const auto* sweep = std::get_if<AxisSweep>(&task.work);
    return sweep != nullptr && sweep->axis == axis;
  });
}

Phases phases_of(std::span<const Step> steps, std::int64_t variables, const Problem& problem,
                 const Route& route, driver::Target target) {
  if (steps.empty()) {
    refuse("a chain needs at least one step");
  }
  if (variables < 1 || variables > most_variables) {
    refuse("a call takes 1 to {} variables, not {}", most_variables, variables);
  }
  const auto first = std::ranges::find_if(steps, [](const Step& step) {
    return step.name == "forward" || step.name == "backward" || step.name == "convolution";
  });
  Builder builder(problem, route, target, first == steps.end() || first->name != "forward",
                  static_cast<std::size_t>(variables));
  for (const Step& step : steps) {
    builder.add(step);
  }
  return builder.finish();
}

} // namespace weir::fft::distributed
