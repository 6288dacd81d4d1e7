#include "ir/analysis/prefetchable.hpp"

#include "ir/traverse.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::ir {
namespace {

bool is_local(const Loop& loop, const std::string& name) {
  return std::ranges::count(loop.body.locals, name, &Container::name) != 0;
}

/// Whether the node is made of loops, branches and stores to one local of the loop.
bool is_copy(const Loop& loop, const Node& node) {
  const Block copy{{node}};
  const auto does_more = [](const Node& part) {
    if (const auto* tasklet = part.as<Tasklet>()) {
      return std::ranges::any_of(tasklet->writes,
                                 [](const Write& write) { return write.wcr.has_value(); });
    }
    return part.as<Loop>() == nullptr && part.as<If>() == nullptr;
  };
  const std::set<std::string> targets = written_containers(copy);
  return targets.size() == 1 && is_local(loop, *targets.begin()) && !any_node(copy, does_more);
}

} // namespace

std::variant<std::size_t, std::string> prefetchable_fill(const Loop& loop,
                                                         const std::string& buffer) {
  if (!is_local(loop, buffer)) {
    return fmt::format("the body of {} does not declare {}", loop.index, buffer);
  }
  if (is_concurrent(loop.schedule.placement)) {
    return fmt::format("the iterations of {} run at once, so none is the next", loop.index);
  }
  if (escapes(loop.body)) {
    return fmt::format("a break or return may end {} early", loop.index);
  }
  const std::vector<Node>& nodes = loop.body.nodes;
  const auto fill =
      std::ranges::find_if(nodes, [&](const Node& node) { return mentions(node, buffer); });
  if (fill == nodes.end() || !written_containers({{*fill}}).contains(buffer) ||
      !std::all_of(nodes.begin(), fill + 1,
                   [&](const Node& node) { return is_copy(loop, node); })) {
    return fmt::format("the body of {} does not start with a copy into {}", loop.index, buffer);
  }
  if (written_containers({.nodes = {fill + 1, nodes.end()}}).contains(buffer)) {
    return fmt::format("{} is written again after it is filled", buffer);
  }
  for (const std::string& written : written_containers(loop.body)) {
    if (any_node({{*fill}}, [&](const Node& part) { return reads(part, written); })) {
      return fmt::format("{} is filled from {}, which {} writes", buffer, written, loop.index);
    }
  }
  return static_cast<std::size_t>(fill - nodes.begin());
}

} // namespace weir::ir
