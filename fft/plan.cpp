#include "fft/plan.hpp"

#include "fft/chain/chain.hpp"
#include "fft/memory.hpp"
#include "fft/search.hpp"
#include "fft/specialise.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::fft {
namespace {

std::vector<const Sweep*> sweeps_of(const Rounds& rounds) {
  std::vector<const Sweep*> sweeps;
  for (const Round& round : rounds.rounds) {
    for (const Sweep& sweep : round.sweeps) {
      sweeps.push_back(&sweep);
    }
  }
  return sweeps;
}

Recipes estimates(const Problem& problem, const Rounds& rounds, const ir::Machine& machine) {
  Recipes recipes;
  for (const Sweep* sweep : sweeps_of(rounds)) {
    recipes.push_back(estimate(lines_of(*sweep, problem.precision), machine));
  }
  return recipes;
}

transforms::Schedule schedule_of(const Rounds& rounds, const Recipes& recipes) {
  transforms::Schedule schedule;
  for (auto recipe = recipes.begin(); const Sweep* sweep : sweeps_of(rounds)) {
    if (sweep->dimension) {
      schedule.push_back(to_call(static_cast<std::int64_t>(*sweep->dimension), *recipe));
    }
    ++recipe;
  }
  return schedule;
}

/// Replaces the recipe of each sweep that transforms a dimension.
Recipes follow(const transforms::Schedule& schedule, const Rounds& rounds, Recipes recipes) {
  const std::vector<const Sweep*> sweeps = sweeps_of(rounds);
  std::vector<bool> is_given(sweeps.size());
  for (const transforms::Call& call : schedule) {
    const auto is_named = [&](const Sweep* sweep) {
      return sweep->dimension && call.step == "Dft" &&
             call.arguments ==
                 std::vector<transforms::Value>{static_cast<std::int64_t>(*sweep->dimension)};
    };
    const auto number =
        static_cast<std::size_t>(std::ranges::find_if(sweeps, is_named) - sweeps.begin());
    try {
      if (number == sweeps.size() || is_given[number]) {
        throw transforms::Refusal("a plan has one Dft step for each dimension that it transforms");
      }
      recipes[number] = dft::recipe_of(call);
      require_fit(recipes[number], sweeps[number]->transform);
      is_given[number] = true;
    } catch (const transforms::Refusal& refusal) {
      throw transforms::Refusal(
          call.location, fmt::format("{} is refused: {}", to_string(call), refusal.message()));
    }
  }
  for (std::size_t number = 0; number < sweeps.size(); ++number) {
    if (sweeps[number]->dimension && !is_given[number]) {
      throw transforms::Refusal(
          fmt::format("the schedule has no Dft step for dimension {}", *sweeps[number]->dimension));
    }
  }
  return recipes;
}

Recipes measured(const Problem& problem, const Rounds& rounds, const Recipes& estimated,
                 const Options& options) {
  if (const auto known = recall(problem, options)) {
    try {
      return follow(*known, rounds, estimated);
    } catch (const transforms::Refusal&) { // NOLINT(bugprone-empty-catch): the search replaces it
    }
  }
  Recipes best = search(problem, rounds, options);
  remember(problem, options, schedule_of(rounds, best));
  return best;
}

} // namespace

struct Plan::Shared {
  Problem problem;
  bool takes_device_arrays;
  transforms::Schedule schedule{};
  Engine engine = [](const Arrays&) {};

  Shared(const Problem& wanted, const Options& options, const transforms::Schedule* given)
      : problem(wanted), takes_device_arrays(options.machine.gpu.has_value()) {
    validate(problem);
    const Rounds rounds = rounds_of(problem);
    if (rounds.rounds.empty()) {
      return;
    }
    const bool is_cpu = options.target == driver::Target::Cpu;
    const bool measures = is_cpu && options.effort == Effort::Measure;
    const Recipes estimated = estimates(problem, rounds, options.machine);
    const Recipes recipes = given != nullptr ? follow(*given, rounds, estimated)
                            : measures       ? measured(problem, rounds, estimated, options)
                                             : estimated;
    schedule = schedule_of(rounds, recipes);
    const bool chains =
        is_cpu && !measures && recipes == estimated && chain::serves(options.machine);
    engine = chains ? chain::engine(problem, rounds, recipes, options)
                    : specialised_engine(problem, rounds, recipes, options);
  }
};

Plan::Plan(const Problem& problem, const Options& options)
    : shared_(std::make_shared<Shared>(problem, options, nullptr)) {}

Plan::Plan(const Problem& problem, const Options& options, const transforms::Schedule& schedule)
    : shared_(std::make_shared<Shared>(problem, options, &schedule)) {}

const Problem& Plan::problem() const {
  return shared_->problem;
}

const transforms::Schedule& Plan::schedule() const {
  return shared_->schedule;
}

void Plan::run(const Arrays& arrays) const {
  const Problem& problem = shared_->problem;
  const bool both_split = problem.split_input && problem.split_output;
  if (problem.in_place != (arrays.input == arrays.output) && !shared_->schedule.empty()) {
    throw ir::InputError(problem.in_place ? "the plan is in place, but its arrays differ"
                                          : "the plan is out of place, but its arrays are one");
  }
  if (both_split && problem.in_place != (arrays.input_imag == arrays.output_imag) &&
      !shared_->schedule.empty()) {
    throw ir::InputError("the real and the imaginary parts must both be in place, or neither");
  }
  if ((arrays.on_device || arrays.stream != nullptr) && !shared_->takes_device_arrays) {
    throw ir::InputError("the call uses a device, but the plan was not made for a GPU");
  }
  shared_->engine(arrays);
}

} // namespace weir::fft
