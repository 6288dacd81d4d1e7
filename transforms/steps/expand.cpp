#include "transforms/steps/expand.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

bool expand_in(ir::Block& block, const std::string& name) {
  bool expanded = false;
  std::vector<ir::Node> nodes;
  for (ir::Node& node : block.nodes) {
    const auto* library = node.as<ir::Library>();
    if (!ir::mentions(node, name)) {
      nodes.push_back(std::move(node));
    } else if (library != nullptr && ir::written_containers(library->definition).contains(name)) {
      std::ranges::copy(library->definition.nodes, std::back_inserter(nodes));
      expanded = true;
    } else {
      nodes.push_back(ir::map_blocks(node, [&](ir::Block inner, std::size_t) {
        expanded = expand_in(inner, name) || expanded;
        return inner;
      }));
    }
  }
  block.nodes = std::move(nodes);
  return expanded;
}

ir::Program run(const ir::Program& program, const Call& call) {
  const std::string name =
      require_container(program, Arguments(call, {"container"}).name("container")).name;
  ir::Program result = program;
  if (!expand_in(result.body, name)) {
    refuse("no library node writes {}", name);
  }
  return result;
}

Schedule candidates(const ir::Program& program) {
  Schedule calls;
  std::set<std::string> seen;
  ir::for_each(program.body, [&](const ir::Node& node) {
    if (const auto* library = node.as<ir::Library>()) {
      for (const std::string& name : ir::written_containers(library->definition)) {
        if (seen.insert(name).second) {
          calls.push_back({"Expand", {name}});
        }
      }
    }
  });
  return calls;
}

} // namespace

const Step expand{"Expand",
                  "Expand(CONTAINER)",
                  "Replaces the library nodes that write a container by their maps.",
                  run,
                  candidates,
                  /*may_remove_dfts=*/true};

} // namespace weir::transforms
