#include "transforms/steps/fold_fill.hpp"

#include "ir/analysis/footprint.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/run.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

using ir::Expr;

/// A nest that stores one constant, and the one tasklet of the next node that uses the container.
struct Pair {
  ir::Cursor fill;
  ir::Cursor nest;
  ir::Cursor update;
  Expr start;
};

/// The constant that a node stores to the container, if that is all that it does.
std::optional<Expr> fill_value(const ir::Node& node, const std::string& container) {
  std::set<Expr> values;
  const bool does_more = ir::any_node({{node}}, [&](const ir::Node& inner) {
    const auto* tasklet = inner.as<ir::Tasklet>();
    if (tasklet == nullptr) {
      return inner.as<ir::Loop>() == nullptr;
    }
    return !std::ranges::all_of(tasklet->writes, [&](const ir::Write& write) {
      values.insert(write.value);
      return !write.wcr && write.target.name() == container &&
             write.value.op() == ir::Op::Constant && ir::has_pure_indices(write.target);
    });
  });
  return does_more || values.size() != 1 ? std::nullopt : std::optional(*values.begin());
}

std::optional<Pair> pair_from(const ir::Cursor& fill, const std::string& container,
                              const std::vector<ir::Cursor>& uses) {
  const std::optional<Expr> start = fill_value(fill.node(), container);
  const std::vector<ir::Node>& nodes = fill.block().nodes;
  for (std::size_t next = fill.index() + 1; start && next < nodes.size(); ++next) {
    if (ir::escapes({{nodes[next]}})) {
      break;
    }
    if (ir::mentions(nodes[next], container)) {
      const ir::Cursor nest = fill.sibling(next);
      const auto is_inside = [&](const ir::Cursor& use) { return encloses(nest, use); };
      if (std::ranges::count_if(uses, is_inside) != 1) {
        break;
      }
      return Pair{fill, nest, *std::ranges::find_if(uses, is_inside), *start};
    }
  }
  return std::nullopt;
}

Pair require_pair(const ir::Program& program, const std::string& container) {
  require_container(program, container);
  const std::vector<ir::Cursor> uses = ir::find_uses(program, container);
  for (const ir::Cursor& use : uses) {
    for (std::optional<ir::Cursor> fill = use; fill && fill_value(fill->node(), container);
         fill = fill->parent()) {
      if (auto pair = pair_from(*fill, container, uses)) {
        return *std::move(pair);
      }
    }
  }
  refuse("no nest fills {} with a constant just before one statement updates it", container);
}

/// The loops around the update that bring it back to the same elements.
std::vector<ir::Loop> repeating_loops(const Pair& pair, std::span<const ir::Access> updates) {
  const std::vector<std::string> inner_names = ir::declared_names({{pair.nest.node()}});
  std::vector<ir::Loop> choosing;
  std::vector<ir::Loop> repeating;
  for (std::optional<ir::Cursor> outer = pair.update.parent();
       outer && outer->depth() >= pair.nest.depth(); outer = outer->parent()) {
    const auto* loop = outer->node().as<ir::Loop>();
    if (loop == nullptr) {
      refuse("the update is under other control flow than loops");
    }
    const auto in_index = [&](const ir::Access& use) {
      return ir::mentions(use.memlet, loop->index);
    };
    const auto in_bounds = [&](const ir::Loop& inner) { return depends_on(inner, loop->index); };
    if (ir::trip_count(*loop) == Expr(1) || std::ranges::any_of(updates, in_index) ||
        std::ranges::any_of(choosing, in_bounds)) {
      choosing.push_back(*loop);
    } else if (std::ranges::any_of(
                   inner_names, [&](const std::string& name) { return depends_on(*loop, name); })) {
      refuse("the bounds of {} vary within the nest", loop->index);
    } else {
      repeating.push_back(*loop);
    }
  }
  return repeating;
}

ir::Node with_first_stores(const ir::Node& node, const std::string& container, const Expr& start,
                           const Expr& is_first) {
  ir::Tasklet tasklet = *node.as<ir::Tasklet>();
  for (ir::Write& write : tasklet.writes) {
    if (write.wcr && write.target.name() == container) {
      const Expr first =
          write.wcr->identity() == start ? write.value : write.wcr->combine(start, write.value);
      write = {write.target,
               ir::select(is_first, first, write.wcr->combine(write.target, write.value))};
    }
  }
  return {std::move(tasklet), node.location()};
}

ir::Program run(const ir::Program& program, const Call& call) {
  const std::string container = Arguments(call, {"container"}).name("container");
  const Pair pair = require_pair(program, container);
  const ir::Context context = pair.fill.context();
  const std::vector<ir::Access> updates = ir::accesses(context, {&pair.nest.node(), 1}, container);
  if (!std::ranges::all_of(updates, [](const ir::Access& use) {
        return use.kind == ir::Access::Kind::Update && ir::has_pure_indices(use.memlet);
      })) {
    refuse("the statement after the fill does more than update known elements of {}", container);
  }

  const std::vector<ir::Loop> repeating = repeating_loops(pair, updates);
  Expr is_first = ir::boolean(true);
  Expr runs = ir::boolean(true);
  for (const ir::Loop& loop : repeating) {
    is_first = ir::both(is_first, ir::eq(ir::symbol(loop.index), loop.begin));
    runs = ir::both(runs, ir::lt(loop.begin, loop.end));
  }
  const ir::Context running = context.assuming(runs);
  const std::vector<ir::Access> fills = ir::accesses(running, {&pair.fill.node(), 1}, container);
  std::vector<ir::Access> firsts = ir::accesses(running, {&pair.nest.node(), 1}, container);
  for (ir::Access& first : firsts) {
    first.context = first.context.assuming(is_first);
  }
  if (!ir::touches_once(running, firsts) || !ir::covers(running, firsts, fills) ||
      !ir::covers(running, fills, firsts)) {
    refuse("the first pass of the updates does not reach just the filled elements, once each");
  }

  const Expr needed_first = ir::simplify(pair.update.context(), is_first);
  const auto fold = [&](const ir::Node& node) -> std::vector<ir::Node> {
    if (node.as<ir::Tasklet>() != nullptr && ir::mentions(node, container)) {
      return {with_first_stores(node, container, pair.start, needed_first)};
    }
    const auto* loop = node.as<ir::Loop>();
    if (loop == nullptr || std::ranges::count(repeating, loop->index, &ir::Loop::index) == 0) {
      return {node};
    }
    ir::Loop ordered = *loop;
    demote(ordered, fmt::format("its first iteration starts {}", container));
    return {ir::Node(std::move(ordered), node.location())};
  };
  ir::Block block = pair.fill.block();
  block.nodes[pair.nest.index()] = ir::rewrite_nodes({{pair.nest.node()}}, fold).nodes.front();
  const Expr is_empty = ir::simplify(context, ir::negation(runs));
  if (is_empty.as_integer() == 0) {
    block.nodes.erase(block.nodes.begin() + static_cast<std::ptrdiff_t>(pair.fill.index()));
  } else {
    block.nodes[pair.fill.index()] = {ir::If{is_empty, {{pair.fill.node()}}},
                                      pair.fill.node().location()};
  }
  // What is left of a Reduce is no longer one.
  const std::optional<ir::Cursor> owner = pair.fill.parent();
  const ir::Program folded = owner && owner->node().as<ir::Library>() != nullptr
                                 ? owner->replace(std::move(block.nodes))
                                 : pair.fill.replace_block(std::move(block));
  return repeating.empty() ? folded
                           : drop_stale_joins(require_loop(folded, repeating.front().index));
}

Schedule candidates(const ir::Program& program) {
  std::set<std::string> updated;
  ir::for_each(program.body, [&](const ir::Node& node) {
    if (const auto* tasklet = node.as<ir::Tasklet>()) {
      for (const ir::Write& write : tasklet->writes) {
        if (write.wcr) {
          updated.insert(write.target.name());
        }
      }
    }
  });
  Schedule calls;
  for (const std::string& container : updated) {
    calls.push_back({"FoldFill", {container}});
  }
  return calls;
}

} // namespace

const Step fold_fill{"FoldFill", "FoldFill(CONTAINER)",
                     "Lets the first update of each element replace the nest that fills it.", run,
                     candidates};

} // namespace weir::transforms
