#include "transforms/loops/reorder.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

using ir::Expr;

/// A loop that moves outside a sequential loop that was around it. Only such a pair can change the
/// order of dependent iterations, since a map carries no dependence.
struct Crossing {
  std::size_t carrier; // in the old nest
  std::size_t mover;   // in the new one
};

std::vector<Crossing> crossings(const std::vector<const ir::Loop*>& before,
                                const std::vector<Level>& levels) {
  std::vector<Crossing> found;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const std::size_t carrier = levels[level].origin;
    if (before[carrier]->is_map || before[carrier]->index != levels[level].loop.index) {
      continue;
    }
    for (std::size_t mover = 0; mover < level; ++mover) {
      if (levels[mover].origin > carrier) {
        found.push_back({carrier, mover});
      }
    }
  }
  return found;
}

Expr same(const ir::Loop& loop) {
  return ir::eq(ir::symbol(loop.index), ir::primed(loop.index));
}

Expr ascending(const ir::Loop& loop) {
  return ir::lt(ir::symbol(loop.index), ir::primed(loop.index));
}

Expr descending(const ir::Loop& loop) {
  return ir::lt(ir::primed(loop.index), ir::symbol(loop.index));
}

/// Two iterations that the carrier put in order, and that no loop around the mover tells apart.
Expr decided_by(const Crossing& crossing, const std::vector<const ir::Loop*>& before,
                const std::vector<Level>& levels) {
  Expr relation = ascending(*before[crossing.carrier]);
  for (const ir::Loop* outer : std::span(before).first(crossing.carrier)) {
    relation = ir::both(relation, same(*outer));
  }
  for (const Level& outer : std::span(levels).first(crossing.mover)) {
    relation = ir::both(relation, same(outer.loop));
  }
  return relation;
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
    if (loop.schedule.unroll == ir::LoopSchedule::whole &&
        !ir::evident_maximum(ir::trip_count(loop))) {
      refuse("{} is unrolled, and would lose its constant trip count", loop.index);
    }
    context = context.with(ir::fact_of(loop));
  }
}

void settle_dependences(const ir::Cursor& outermost, const std::vector<const ir::Loop*>& before,
                        std::vector<Level>& levels) {
  const std::vector<Crossing> crossed = crossings(before, levels);
  if (crossed.empty()) {
    return;
  }
  if (ir::escapes(before.back()->body)) {
    refuse("a break or return leaves {}", before.back()->index);
  }
  const ir::Context context = outermost.context();
  const std::vector<ir::Node> nodes{nested(levels, before.back()->body, {})};
  const std::vector<ir::Access> accesses = ir::accesses(context, nodes);
  for (const Crossing& crossing : crossed) {
    ir::Loop& mover = levels[crossing.mover].loop;
    const Expr decided = decided_by(crossing, before, levels);
    const auto ask = [&](const Expr& direction) {
      return ir::dependence(context, accesses, accesses, ir::both(decided, direction));
    };
    if (const ir::Dependence reversed = ask(descending(mover)); reversed.possible()) {
      refuse("putting {} outside {} {} reverse a dependence: {}", mover.index,
             before[crossing.carrier]->index,
             reversed.answer == ir::Dependence::Answer::Yes ? "would" : "may",
             reversed.description);
    }
    if (mover.is_map) {
      if (const ir::Dependence carried = ask(ascending(mover)); carried.possible()) {
        demote(mover, carried.description);
      }
    }
  }
}

} // namespace

ir::Program reorder(const ir::Cursor& outermost, std::vector<Level> levels) {
  std::vector<const ir::Loop*> before = ir::perfect_nest(loop_at(outermost));
  before.resize(std::ranges::max_element(levels, {}, &Level::origin)->origin + 1);
  tidy_bounds(outermost.context(), before, levels);
  settle_dependences(outermost, before, levels);
  return replace_nest(outermost, nested(levels, before.back()->body, outermost.node().location()));
}

} // namespace weir::transforms
