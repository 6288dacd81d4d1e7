#include "transforms/loops/reorder.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/loops/update.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

using ir::Expr;

Expr same(const ir::Loop& loop) {
  return ir::eq(ir::symbol(loop.index), ir::primed(loop.index));
}

Expr ascending(const ir::Loop& loop) {
  return ir::lt(ir::symbol(loop.index), ir::primed(loop.index));
}

Expr descending(const ir::Loop& loop) {
  return ir::lt(ir::primed(loop.index), ir::symbol(loop.index));
}

/// A loop that moves outside a sequential loop that was around it. Only such a pair can change the
/// order of dependent iterations, since a map carries no dependence.
struct Crossing {
  std::string carrier;
  std::size_t mover; // its level in the new nest
  /// Of two iterations that the carrier put in order, and no loop around the mover tells apart.
  Expr relation;
};

std::vector<Crossing> crossings(const std::vector<const ir::Loop*>& before,
                                const std::vector<Level>& levels) {
  std::vector<Crossing> found;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const auto& [carrier, origin] = levels[level];
    if (carrier.is_map || carrier.index != before[origin]->index) {
      continue;
    }
    Expr relation = ascending(carrier);
    for (const ir::Loop* outer : std::span(before).first(origin)) {
      relation = ir::both(relation, same(*outer));
    }
    for (std::size_t mover = 0; mover < level; ++mover) {
      if (levels[mover].origin > origin) {
        found.push_back({carrier.index, mover, relation});
      }
      relation = ir::both(relation, same(levels[mover].loop));
    }
  }
  return found;
}

ir::Node nested(const std::vector<Level>& levels, const ir::Block& body,
                const ir::Location& where) {
  std::vector<ir::Loop> loops;
  std::ranges::transform(levels, std::back_inserter(loops), &Level::loop);
  return ir::nest(std::move(loops), body, where).nodes.front();
}

void tidy_bounds(ir::Context context, const std::vector<const ir::Loop*>& before,
                 std::vector<Level>& levels) {
  for (auto& [loop, origin] : levels) {
    if (loop.begin != before[origin]->begin || loop.end != before[origin]->end) {
      loop = tidied(context, loop);
    }
    if (loop.schedule.unroll == ir::LoopSchedule::whole && !ir::most_trips(loop)) {
      refuse("{} is unrolled, and would lose its constant trip count", loop.index);
    }
    context = context.with(ir::fact_of(loop));
  }
}

/// Checks what a crossing does to the dependences through one container. Returns the body, in which
/// the container's reductions have become updates if their order would change.
ir::Block settle(const ir::Context& context, const Crossing& crossing, const std::string& container,
                 std::vector<Level>& levels, ir::Block body) {
  ir::Loop& mover = levels[crossing.mover].loop;
  const auto ask = [&](const Expr& direction) {
    const ir::Node nest = nested(levels, body, {});
    const std::vector<ir::Access> accesses = ir::accesses(context, std::span(&nest, 1), container);
    return ir::dependence(context, accesses, accesses, ir::both(crossing.relation, direction));
  };
  if (ask(descending(mover)).possible()) {
    body = with_updates(body, container);
    if (const ir::Dependence reversed = ask(descending(mover)); reversed.possible()) {
      refuse("putting {} outside {} {} reverse a dependence: {}", mover.index, crossing.carrier,
             reversed.answer == ir::Dependence::Answer::Yes ? "would" : "may",
             reversed.description);
    }
  }
  if (mover.is_map) {
    if (const ir::Dependence carried = ask(ascending(mover)); carried.possible()) {
      demote(mover, carried.description);
    }
  }
  return body;
}

} // namespace

ir::Program reorder(const ir::Cursor& outermost, std::vector<Level> levels) {
  std::vector<const ir::Loop*> before = ir::perfect_nest(loop_at(outermost));
  before.resize(std::ranges::max_element(levels, {}, &Level::origin)->origin + 1);
  tidy_bounds(outermost.context(), before, levels);
  ir::Block body = before.back()->body;
  for (const Crossing& crossing : crossings(before, levels)) {
    if (ir::escapes(body)) {
      refuse("a break or return leaves {}", crossing.carrier);
    }
    for (const std::string& container : ir::written_containers(body)) {
      body = settle(outermost.context(), crossing, container, levels, std::move(body));
    }
  }
  return replace_nest(outermost, nested(levels, body, outermost.node().location()));
}

} // namespace weir::transforms
