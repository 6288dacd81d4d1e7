#include "transforms/auto/fusion/grouping.hpp"

#include "ir/traverse.hpp"
#include "transforms/auto/fusion/isolation.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/run.hpp"

#include <algorithm>
#include <utility>

namespace weir::transforms {
namespace {

// Larger bodies save no more memory traffic to speak of, and are slow to analyse and to compile.
constexpr std::size_t most_statements = 32;
constexpr std::size_t most_operations = 640;
/// How many earlier nests a map is tried with.
constexpr std::size_t reach = 4;

/// A map, or several that have been fused.
struct Group {
  std::string index;
  std::set<std::string> arrays{};
  std::size_t statements = 0;
  std::size_t operations = 0;
};

Group group_of(const ir::Cursor& map) {
  Group group{loop_at(map).index};
  for (const ir::Access& access : Run{map}.accesses()) {
    if (!access.memlet.operands().empty()) {
      group.arrays.insert(access.container());
    }
  }
  ir::for_each(loop_at(map).body, [&](const ir::Node& node) {
    group.statements += node.as<ir::Tasklet>() != nullptr ? 1 : 0;
    for (const ir::Expr& expr : ir::expressions(node)) {
      group.operations += expr.size();
    }
  });
  return group;
}

bool belong_together(const Group& a, const Group& b) {
  return a.statements + b.statements <= most_statements &&
         a.operations + b.operations <= most_operations &&
         std::ranges::any_of(b.arrays,
                             [&](const std::string& name) { return a.arrays.contains(name); });
}

/// Fuses the map with the nearest group that takes it, and the result with the ones before that.
void add(Planner& planner, std::vector<Group>& groups, Group latest) {
  std::size_t home = groups.size();
  groups.push_back(std::move(latest));
  const std::size_t furthest = home - std::min(home, reach);
  for (std::size_t position = home; position-- > furthest;) {
    Group& earlier = groups[position];
    Group& later = groups[home];
    if (belong_together(earlier, later) &&
        planner.attempt({"MapFusion", {earlier.index, later.index}})) {
      earlier.arrays.merge(later.arrays);
      earlier.statements += later.statements;
      earlier.operations += later.operations;
      groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(home));
      home = position;
    }
  }
}

/// The loops that must keep their bodies to themselves.
std::set<std::string> solitary_loops(const std::vector<ir::Cursor>& loops) {
  std::set<std::string> indices;
  for (const ir::Cursor& loop : loops) {
    if (needs_own_nest(loop)) {
      indices.insert(loop_at(loop).index);
      for (const ir::Cursor& outer : loops_around(loop)) {
        indices.insert(loop_at(outer).index);
      }
    }
  }
  return indices;
}

/// The maps at one depth that may be fused, block by block; none if no loop is that deep.
std::optional<std::vector<std::vector<Group>>>
maps_at(const ir::Program& program, std::size_t depth, const HandMade& hand_made) {
  const std::vector<ir::Cursor> loops = all_loops(program);
  if (std::ranges::none_of(loops, [&](const ir::Cursor& loop) { return loop.depth() >= depth; })) {
    return std::nullopt;
  }
  const std::set<std::string> solitary = solitary_loops(loops);
  std::vector<std::vector<Group>> blocks;
  const ir::Block* current = nullptr;
  for (const ir::Cursor& cursor : loops) {
    const ir::Loop& loop = loop_at(cursor);
    if (cursor.depth() != depth || cursor.block().nodes.size() == 1 || !loop.is_map ||
        solitary.contains(loop.index) || hand_made.has(loop.index)) {
      continue;
    }
    if (std::exchange(current, &cursor.block()) != &cursor.block()) {
      blocks.emplace_back();
    }
    blocks.back().push_back(group_of(cursor));
  }
  return blocks;
}

} // namespace

void group_nests(Planner& planner, const HandMade& hand_made) {
  for (std::size_t depth = 1; auto blocks = maps_at(planner.program(), depth, hand_made); ++depth) {
    for (std::vector<Group>& maps : *blocks) {
      std::vector<Group> groups;
      for (Group& map : maps) {
        add(planner, groups, std::move(map));
      }
    }
  }
}

} // namespace weir::transforms
