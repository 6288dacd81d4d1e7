#include "transforms/loops/nest.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

bool is_map_around_one_loop(const ir::Node& node) {
  const auto* loop = node.as<ir::Loop>();
  return loop != nullptr && loop->is_map && ir::sole_loop(loop->body) != nullptr;
}

ir::Node without_stale_joins(const ir::Node& node, bool may_join) {
  ir::Node result = ir::map_blocks(node, [&](ir::Block block, std::size_t) {
    for (ir::Node& child : block.nodes) {
      child = without_stale_joins(child, is_map_around_one_loop(node));
    }
    return block;
  });
  const auto* loop = result.as<ir::Loop>();
  if (loop == nullptr || !loop->joined || (may_join && loop->is_map)) {
    return result;
  }
  ir::Loop separate = *loop;
  separate.joined = false;
  return {std::move(separate), node.location()};
}

} // namespace

const ir::Loop& loop_at(const ir::Cursor& cursor) {
  return std::get<ir::Loop>(cursor.node().kind());
}

ir::Cursor top_level(const ir::Cursor& cursor) {
  const std::optional<ir::Cursor> parent = cursor.parent();
  return parent ? top_level(*parent) : cursor;
}

std::vector<ir::Cursor> all_loops(const ir::Program& program) {
  std::vector<ir::Cursor> loops = ir::all_nodes(program);
  std::erase_if(loops, [](const ir::Cursor& at) { return at.node().as<ir::Loop>() == nullptr; });
  return loops;
}

std::vector<ir::Cursor> loops_around(const ir::Cursor& cursor) {
  std::vector<ir::Cursor> loops;
  for (auto outer = cursor.parent(); outer; outer = outer->parent()) {
    if (outer->node().as<ir::Loop>() != nullptr) {
      loops.push_back(*outer);
    }
  }
  std::ranges::reverse(loops);
  return loops;
}

std::vector<const ir::Loop*> loops_within(const ir::Block& block) {
  std::vector<const ir::Loop*> loops;
  ir::for_each(block, [&](const ir::Node& node) {
    if (const auto* loop = node.as<ir::Loop>()) {
      loops.push_back(loop);
    }
  });
  return loops;
}

std::vector<const ir::Loop*> relatives(const ir::Cursor& loop) {
  std::vector<const ir::Loop*> loops = loops_within(loop_at(loop).body);
  for (const ir::Cursor& outer : loops_around(loop)) {
    loops.push_back(&loop_at(outer));
  }
  return loops;
}

bool is_placed_within(const ir::Cursor& at, ir::Placement placement) {
  return std::ranges::any_of(loops_around(at.child()), [&](const ir::Cursor& outer) {
    return loop_at(outer).schedule.placement == placement;
  });
}

Schedule calls_on_loops(const ir::Program& program, const std::string& step,
                        bool (*wanted)(const ir::Loop&)) {
  Schedule calls;
  for (const ir::Loop* loop : loops_within(program.body)) {
    if (wanted(*loop)) {
      calls.push_back({step, {loop->index}});
    }
  }
  return calls;
}

std::vector<ir::Cursor> require_loops(const ir::Program& program,
                                      const std::vector<std::string>& names) {
  std::vector<ir::Cursor> loops;
  loops.reserve(names.size());
  for (const std::string& name : names) {
    loops.push_back(require_loop(program, name));
  }
  std::ranges::sort(loops, {}, &ir::Cursor::depth);
  return loops;
}

std::vector<ir::Cursor> require_directly_nested(const ir::Program& program,
                                                const std::vector<std::string>& names) {
  std::vector<ir::Cursor> loops = require_loops(program, names);
  for (std::size_t level = 1; level < loops.size(); ++level) {
    const ir::Loop& outer = loop_at(loops[level - 1]);
    const ir::Loop& inner = loop_at(loops[level]);
    if (ir::sole_loop(outer.body) != &inner) {
      refuse("{0} and {1} are not directly nested: {1} must be all of the body of {0}", outer.index,
             inner.index);
    }
  }
  return loops;
}

void demote(ir::Loop& loop, std::string_view dependence) {
  const bool parallel = ir::is_concurrent(loop.schedule.placement);
  if (parallel || loop.schedule.width != 1) {
    refuse("{} is {}, and would carry a dependence: {}", loop.index,
           parallel ? "parallel" : "vectorised", dependence);
  }
  loop.is_map = false;
}

ir::Program replace_nest(const ir::Cursor& cursor, const ir::Node& node) {
  const std::optional<ir::Cursor> parent = cursor.parent();
  return cursor.replace(
      {without_stale_joins(node, parent && is_map_around_one_loop(parent->node()))});
}

ir::Program replace_loop(const ir::Cursor& cursor, ir::Loop loop) {
  return replace_nest(cursor, {std::move(loop), cursor.node().location()});
}

ir::Program drop_stale_joins(const ir::Cursor& cursor) {
  const ir::Cursor top = top_level(cursor);
  return replace_nest(top, top.node());
}

ir::Program edit_nest(const ir::Cursor& cursor, const std::function<void(ir::Loop&)>& edit) {
  const ir::Cursor top = top_level(cursor);
  const ir::Block edited = ir::rewrite_nodes({.nodes = {top.node()}}, [&](const ir::Node& node) {
    if (node.as<ir::Loop>() == nullptr) {
      return std::vector{node};
    }
    ir::Loop loop = *node.as<ir::Loop>();
    edit(loop);
    return std::vector{ir::Node(std::move(loop), node.location())};
  });
  return replace_nest(top, edited.nodes.front());
}

} // namespace weir::transforms
