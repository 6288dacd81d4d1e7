#include "transforms/step.hpp"

#include "ir/dft.hpp"
#include "ir/gpu_rules.hpp"
#include "ir/traverse.hpp"
#include "ir/validate.hpp"
#include "transforms/arguments.hpp"
#include "transforms/auto/optimiser.hpp"
#include "transforms/pinned.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace weir::transforms {
namespace {

constexpr std::string_view automatic = "Auto";

const Step& step_named(std::string_view name) {
  const auto found = std::ranges::find(steps(), name, &Step::name);
  if (found != steps().end()) {
    return *found;
  }
  if (name == automatic) {
    refuse("it takes no arguments, and needs a target machine");
  }
  std::vector<std::string_view> known;
  std::ranges::transform(steps(), std::back_inserter(known), &Step::name);
  refuse("there is no step named {}; the steps are {} and {}", name, fmt::join(known, ", "),
         automatic);
}

std::vector<std::string> names_in(const Call& call) {
  std::vector<std::string> names;
  const ir::Overloaded add_atom{[&](const std::string& name) { names.push_back(name); },
                                [](std::int64_t) {}};
  const ir::Overloaded add{add_atom, [&](const std::vector<Atom>& tuple) {
                             for (const Atom& atom : tuple) {
                               std::visit(add_atom, atom);
                             }
                           }};
  for (const Value& argument : call.arguments) {
    std::visit(add, argument);
  }
  for (const auto& [keyword, argument] : call.keywords) {
    names.push_back(keyword);
    std::visit(add, argument);
  }
  return names;
}

/// The program with maps in place of the library node that holds this loop, if one does.
std::optional<ir::Program> expand_around(const ir::Program& program, std::string_view index) {
  for (auto cursor = ir::find_loop(program, index); cursor; cursor = cursor->parent()) {
    if (const auto* library = cursor->node().as<ir::Library>()) {
      return cursor->replace(library->definition.nodes);
    }
  }
  return std::nullopt;
}

ir::Program apply_step(const Step& step, const ir::Program& program, const Call& call) {
  std::optional<ir::Program> expanded;
  for (const std::string& name : names_in(call)) {
    if (auto next = expand_around(expanded ? *expanded : program, name)) {
      expanded = std::move(next);
    }
  }
  return step.apply(expanded ? *expanded : program, call);
}

/// Any step that moves a loop or a declaration could break them.
void require_gpu_rules(const ir::Program& program) {
  try {
    ir::check_gpu_rules(program.body);
  } catch (const ir::InputError& broken) {
    refuse("{}", broken.message());
  }
}

std::vector<ir::Node> dft_nodes(const ir::Program& program) {
  std::vector<ir::Node> nodes;
  ir::for_each(program.body, [&](const ir::Node& node) {
    if (ir::is_dft(node)) {
      nodes.push_back(node);
    }
  });
  return nodes;
}

/// A step may move a transform, and redirect its ends. As maps it would take quadratic time.
void require_whole_transforms(const Step& step, const ir::Program& before,
                              const ir::Program& after) {
  if (!before.body.census().has_dft) {
    return;
  }
  const std::vector<ir::Node> nodes = dft_nodes(after);
  if ((nodes.size() < dft_nodes(before).size() && !step.may_remove_dfts) ||
      !std::ranges::all_of(nodes,
                           [](const ir::Node& node) { return ir::as_dft(node).has_value(); })) {
    refuse("it would take a Dft node apart; first apply Dft to it, or Expand for its plain sums");
  }
}

/// A step's result must be a graph that could be saved and loaded.
void require_limits(const ir::Program& before, const ir::Program& after) {
  const ir::Census census = after.body.census();
  // One level of source can make several loops, so a program may start out with more.
  if (census.loop_levels > ir::limits::nesting &&
      census.loop_levels > before.body.census().loop_levels) {
    refuse("the nesting of loops would exceed the limit of {}", ir::limits::nesting);
  }
  if (census.levels > ir::graph_nesting) {
    refuse("{}", ir::too_deep_message());
  }
  if (ir::operations_in(after) > ir::limits::operations) {
    refuse("the program would exceed the limit of {} operations", ir::limits::operations);
  }
}

} // namespace

Refusal::Refusal(const ir::Location& where, std::string_view call, std::string reason)
    : InputError(where, fmt::format("{} is refused: {}", call, reason)),
      reason_(std::move(reason)) {}

ir::Program apply(const ir::Program& program, const Call& call) {
  try {
    const Step& step = step_named(call.step);
    ir::Program result = apply_step(step, program, call);
    require_limits(program, result);
    require_whole_transforms(step, program, result);
    require_pins_kept(program, result);
    require_gpu_rules(result);
    result.scheduled = true;
    return result;
  } catch (const Refusal& refusal) {
    throw Refusal(call.location, to_string(call), refusal.message());
  }
}

Scheduled apply(const ir::Program& program, const Schedule& schedule, const ir::Machine& machine) {
  Scheduled result{program};
  for (const Call& call : schedule) {
    if (call.step == automatic && call.arguments.empty() && call.keywords.empty()) {
      Scheduled chosen = optimise(result.program, machine);
      result.program = std::move(chosen.program);
      result.open_sides = std::move(chosen.open_sides);
      std::ranges::move(chosen.schedule, std::back_inserter(result.schedule));
    } else {
      result.program = apply(result.program, call);
      result.schedule.push_back(call);
    }
  }
  return result;
}

std::optional<ir::Program> try_apply(const ir::Program& program, const Call& call) {
  try {
    return apply(program, call);
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

Schedule applicable(const ir::Program& program) {
  Schedule calls;
  for (const Step& step : steps()) {
    for (Call& call : step.candidates(program)) {
      if (try_apply(program, call)) {
        calls.push_back(std::move(call));
      }
    }
  }
  return calls;
}

} // namespace weir::transforms
