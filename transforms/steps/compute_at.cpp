#include "transforms/steps/compute_at.hpp"

#include "ir/analysis/footprint.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/faults.hpp"
#include "transforms/motion/lifetime.hpp"
#include "transforms/motion/order.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

/// The nodes that compute the temporary and nothing else, all before the loop that reads it.
std::vector<ir::Cursor> require_producers(const Lifetime& lifetime, const ir::Cursor& at) {
  const std::string& name = lifetime.name();
  const std::string& index = at.node().as<ir::Loop>()->index;
  if (at.depth() < lifetime.run.first.depth() || !encloses(at, lifetime.uses.back())) {
    refuse("{} is not computed before {} and then read only inside it", name, index);
  }
  std::vector<ir::Cursor> producers;
  for (const ir::Cursor& use : lifetime.uses) {
    const ir::Cursor holder = lifetime.run.holder(use);
    if (encloses(at, use) && !ir::writes(use.node(), name)) {
      continue;
    }
    if (encloses(holder, at)) {
      refuse("{} is not computed before {} and then read only inside it", name, index);
    }
    if (producers.empty() || producers.back().index() != holder.index()) {
      producers.push_back(holder);
    }
  }
  if (producers.empty()) {
    refuse("nothing computes {}", name);
  }
  for (const ir::Cursor& producer : producers) {
    const int line = producer.node().location().line;
    for (const ir::Access& write : all_writes({producer})) {
      if (write.container() != name) {
        refuse("the statement on line {} uses {} and writes {}", line, name, write.container());
      }
    }
    if (may_fault(producer.node()) || may_leave({&producer.node(), 1})) {
      refuse("the statement on line {} may fault or leave early, so all of it must run", line);
    }
  }
  return producers;
}

ir::Block expanded(const std::vector<ir::Cursor>& producers) {
  ir::Block block;
  std::ranges::transform(producers, std::back_inserter(block.nodes), &ir::Cursor::node);
  return ir::rewrite_nodes(block, [](const ir::Node& node) -> std::vector<ir::Node> {
    if (const auto* library = node.as<ir::Library>()) {
      return library->definition.nodes;
    }
    const auto* loop = node.as<ir::Loop>();
    if (loop == nullptr || !ir::is_concurrent(loop->schedule.placement)) {
      return {node};
    }
    ir::Loop inner = *loop; // the loops around its new place decide about threads
    inner.schedule.placement = ir::Placement::Default;
    inner.schedule.threads = 0;
    return {ir::Node(std::move(inner), node.location())};
  });
}

void require_no_nested_vectors(const ir::Block& producers, const ir::Cursor& inside) {
  for (const ir::Cursor& outer : loops_around(inside)) {
    for (const ir::Loop* inner : loops_within(producers)) {
      if (loop_at(outer).schedule.width != 1 && inner->schedule.width != 1) {
        refuse("{} and {} are vectorised, and vectorised loops do not nest", loop_at(outer).index,
               inner->index);
      }
    }
  }
}

/// The node with one loop cut down to the iterations whose index in `dimension` lies in `wanted`.
/// There is none unless each iteration of that loop keeps to one such index.
std::optional<ir::Node> narrow(const ir::Context& context, const ir::Node& node,
                               const std::string& name, std::size_t dimension,
                               const ir::Interval& wanted) {
  const auto* loop = node.as<ir::Loop>();
  const std::vector<ir::Access> accesses = ir::accesses(context, {&node, 1}, name);
  if (loop == nullptr || accesses.empty()) {
    return std::nullopt;
  }
  const ir::Expr index = accesses[0].memlet[dimension];
  if (!index.is_pure() || std::ranges::any_of(accesses, [&](const ir::Access& access) {
        return access.memlet[dimension] != index;
      })) {
    return std::nullopt;
  }
  ir::Loop narrowed = *loop;
  const ir::Expr offset = ir::simplify(index - ir::symbol(loop->index));
  if (loop->step == 1 && loop->schedule.unroll != ir::LoopSchedule::whole &&
      !ir::mentions_any(offset, ir::declared_names({{node}}))) {
    narrowed.begin = ir::maximum(loop->begin, wanted.begin - offset);
    narrowed.end = ir::minimum(loop->end, wanted.end - offset);
    return ir::Node(tidied(context, std::move(narrowed)), node.location());
  }
  if (ir::sole_loop(loop->body) == nullptr) {
    return std::nullopt;
  }
  const auto inner = narrow(context.inside(node), loop->body.nodes[0], name, dimension, wanted);
  if (!inner) {
    return std::nullopt;
  }
  narrowed.body.nodes = {*inner};
  return ir::Node(std::move(narrowed), node.location());
}

/// A dimension is cut down in all the producers or in none, since one may read what another wrote.
ir::Block narrow_to(const ir::Context& context, ir::Block producers, const std::string& name,
                    const std::vector<ir::Interval>& box) {
  for (std::size_t dimension = 0; dimension < box.size(); ++dimension) {
    std::vector<ir::Node> nodes;
    for (const ir::Node& node : producers.nodes) {
      if (const auto narrowed = narrow(context, node, name, dimension, box[dimension])) {
        nodes.push_back(*narrowed);
      }
    }
    if (nodes.size() == producers.nodes.size()) {
      producers.nodes = std::move(nodes);
    }
  }
  return producers;
}

void require_unchanged_inputs(const std::vector<ir::Cursor>& producers, const ir::Block& moved,
                              const ir::Cursor& start, const std::string& name) {
  std::vector<ir::Access> inputs = ir::accesses(start.context(), moved.nodes);
  std::erase_if(inputs, [&](const ir::Access& access) { return access.container() == name; });
  require_none(written_before(producers.front(), start, inputs),
               fmt::format("an input of {} changes before it is read", name));
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Arguments arguments(call, {"temporary"}, {"at"});
  const Lifetime lifetime = lifetime_of(program, arguments.name("temporary"));
  const std::string& name = lifetime.name();
  const ir::Cursor at = require_loop(program, arguments.name("at"));
  const std::vector<ir::Cursor> producers = require_producers(lifetime, at);

  const Run body{at.child(), at.child().block().nodes.size()};
  const ir::Context context = body.first.context();
  ir::Block moved = narrow_to(context, expanded(producers), name,
                              ir::footprint(context, body.accesses(name)).box);
  require_no_nested_vectors(moved, body.first);
  require_unchanged_inputs(producers, moved, body.first, name);

  // The producers go, and then come back inside the loop with the declaration.
  const std::size_t first = lifetime.run.first.index();
  const Run before{lifetime.run.first, lifetime.run.holder(at).index() - first};
  ir::Block rest;
  std::ranges::remove_copy_if(before.nodes(), std::back_inserter(rest.nodes),
                              [&](const ir::Node& node) { return ir::mentions(node, name); });
  const ir::Program without = splice(before, std::move(rest), name);
  moved.locals = {lifetime.container};
  const ir::Cursor target = require_loop(without, arguments.name("at")).child();
  const ir::Program result = splice({target, 0}, std::move(moved));
  return try_apply(result, {"Shrink", {name}}).value_or(result);
}

Schedule candidates(const ir::Program& program) {
  Schedule calls;
  for (const ir::Container& local : all_locals(program)) {
    const std::string& name = local.name;
    const std::vector<ir::Cursor> uses = ir::find_uses(program, name);
    if (uses.empty()) {
      continue;
    }
    for (auto outer = uses.back().parent(); outer && !encloses(*outer, uses.front());
         outer = outer->parent()) {
      if (const auto* loop = outer->node().as<ir::Loop>()) {
        calls.push_back({"ComputeAt", {name}, {{"at", loop->index}}});
      }
    }
  }
  return calls;
}

} // namespace

const Step compute_at{
    "ComputeAt", "ComputeAt(TEMPORARY, at=LOOP)",
    "Computes, in each iteration of a loop, the part of a temporary that it reads.", run,
    candidates};

} // namespace weir::transforms
