#include "transforms/steps/dft.hpp"

#include "ir/dft.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/fourier/deriving.hpp"
#include "transforms/motion/lifetime.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace weir::transforms {
namespace {

/// The last node that writes the container or, failing that, whose result a statement takes there.
std::optional<ir::Cursor> find_node(const ir::Program& program, const std::string& name) {
  const auto writes_it = [&](const ir::Cursor& node) { return fourier::target_of(node) == name; };
  const auto feeds_it = [&](const ir::Cursor& node) {
    return std::ranges::any_of(ir::find_uses(program, fourier::target_of(node)),
                               [&](const ir::Cursor& use) { return ir::writes(use.node(), name); });
  };
  std::vector<ir::Cursor> nodes = fourier::dft_nodes(program);
  std::ranges::reverse(nodes);
  auto found = std::ranges::find_if(nodes, writes_it);
  found = found != nodes.end() ? found : std::ranges::find_if(nodes, feeds_it);
  return found != nodes.end() ? std::optional(*found) : std::nullopt;
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Call subject{call.step, call.arguments};
  const std::string name =
      require_container(program, Arguments(subject, {"container"}).name("container")).name;
  const std::optional<ir::Cursor> node = find_node(program, name);
  if (!node) {
    refuse("no Dft node writes {}", name);
  }
  return call.keywords.empty() ? fourier::derive(*node, name, ir::Machine{})
                               : fourier::derive(*node, name, dft::recipe_of(call));
}

Schedule candidates(const ir::Program& program) {
  Schedule calls;
  std::set<std::string> seen;
  for (const ir::Cursor& node : fourier::dft_nodes(program)) {
    if (const std::string name = fourier::target_of(node); seen.insert(name).second) {
      calls.push_back({"Dft", {name}});
    }
  }
  return calls;
}

} // namespace

std::optional<Call> estimated_dft(const ir::Program& program, const std::string& target,
                                  const ir::Machine& machine) {
  const std::optional<ir::Cursor> node = find_node(program, target);
  if (!node || fourier::target_of(*node) != target ||
      !ir::as_dft(node->node()).value().length.as_integer()) {
    return std::nullopt;
  }
  return dft::to_call(target, fourier::recipe_for(*node, machine));
}

Schedule likely_dfts(const ir::Program& program, const std::string& name,
                     const ir::Machine& machine, std::size_t most) {
  Schedule calls;
  if (const std::optional<ir::Cursor> node = find_node(program, name)) {
    for (const dft::Recipe& recipe : fourier::recipes_for(*node, machine, most)) {
      calls.push_back(dft::to_call(name, recipe));
    }
  }
  return calls;
}

const Step derive_dft{"Dft",
                      "Dft(CONTAINER, radices=, columns=, by=, lanes=, vectors=, threads=, on=)",
                      "Makes a fast transform of a Dft node, with the element-wise work around it.",
                      run,
                      candidates,
                      /*may_remove_dfts=*/true};

} // namespace weir::transforms
