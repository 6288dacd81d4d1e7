#include "transforms/steps/map_interchange.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/loops/reorder.hpp"

#include <algorithm>
#include <numeric>

namespace weir::transforms {
namespace {

using ir::Expr;

/// For each level of the new nest, the level in `nest` of the loop that goes there.
std::vector<std::size_t> permutation(const std::vector<const ir::Loop*>& nest,
                                     const std::vector<std::string>& names) {
  std::vector<std::size_t> named;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(nest, name, &ir::Loop::index);
    if (found == nest.end()) {
      refuse("{} and {} are not in one perfect nest: each loop from the outer to the inner must be "
             "all of the body around it, and that of {} is not one loop",
             nest.front()->index, name, nest.back()->index);
    }
    named.push_back(static_cast<std::size_t>(found - nest.begin()));
  }
  std::vector<std::size_t> positions = named;
  std::ranges::sort(positions);
  std::vector<std::size_t> origins(positions.back() + 1);
  std::iota(origins.begin(), origins.end(), 0);
  for (std::size_t i = 0; i < named.size(); ++i) {
    origins[positions[i]] = named[i];
  }
  return origins;
}

/// Expressions that are all at least 0 just where the index lies between the loop's bounds.
std::vector<Expr> constraints(const ir::Loop& loop) {
  const Expr index = ir::symbol(loop.index);
  const std::vector<Expr> lower = ir::operands_of(ir::Op::Max, loop.begin);
  const std::vector<Expr> upper = ir::operands_of(ir::Op::Min, loop.end);
  std::vector<Expr> all;
  std::ranges::transform(lower, std::back_inserter(all), [&](const Expr& b) { return index - b; });
  std::ranges::transform(upper, std::back_inserter(all),
                         [&](const Expr& end) { return end - 1 - index; });
  return all;
}

/// Keeps the iterations of `loop` in which a constraint of the loop `owner` holds.
void impose(const Expr& constraint, const ir::Loop& owner, ir::Loop& loop) {
  const std::int64_t stride =
      ir::stride_of(constraint, loop.index).value_or(0).as_integer().value_or(0);
  if (stride == 0) {
    refuse("the bounds of {} depend on {}, and not linearly", owner.index, loop.index);
  }
  const Expr rest = ir::simplify(ir::substitute(constraint, {{loop.index, 0}}));
  if (stride > 0) {
    loop = starting_from(loop, ir::ceil_div(-rest, stride));
  } else {
    loop.end = ir::simplify(ir::minimum(loop.end, ir::floor_div(rest, -stride) + 1));
  }
}

/// Widens the loop at `level` over the loops that were around it and are now inside it.
void widen(const std::vector<const ir::Loop*>& nest, std::vector<Level>& levels,
           std::size_t level) {
  ir::Loop& loop = levels[level].loop;
  std::vector<ir::Loop> passed;
  for (std::size_t origin = 0; origin < levels[level].origin; ++origin) {
    if (std::ranges::count(std::span(levels).subspan(level), origin, &Level::origin) == 0) {
      continue;
    }
    if (loop.step != 1 && ir::mentions(loop.begin, nest[origin]->index)) {
      refuse("{} has a step of {} from a start that depends on {}", loop.index, loop.step,
             nest[origin]->index);
    }
    passed.push_back(*nest[origin]);
  }
  loop.begin = least(loop.begin, passed);
  loop.end = greatest(loop.end, passed);
}

/// Fourier-Motzkin elimination: each constraint goes to the innermost loop that it mentions.
void solve_bounds(const std::vector<const ir::Loop*>& nest, std::vector<Level>& levels) {
  for (std::size_t level = 0; level < levels.size(); ++level) {
    widen(nest, levels, level);
  }
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const ir::Loop& owner = *nest[levels[level].origin];
    for (const Expr& constraint : constraints(owner)) {
      std::size_t inner = levels.size() - 1;
      while (!ir::mentions(constraint, levels[inner].loop.index)) {
        --inner;
      }
      if (inner != level) {
        impose(constraint, owner, levels[inner].loop);
      }
    }
  }
}

ir::Program run(const ir::Program& program, const Call& call) {
  const std::vector<std::string> names = Arguments(call, {"*loops"}).names("loops");
  const ir::Cursor outermost = require_loops(program, names).front();
  if (names.size() < 2) {
    refuse("it needs at least two loops");
  }
  const std::vector<const ir::Loop*> nest = ir::perfect_nest(loop_at(outermost));
  std::vector<Level> levels;
  for (const std::size_t origin : permutation(nest, names)) {
    ir::Loop loop = *nest[origin];
    loop.joined = nest[levels.size()]->joined;
    levels.push_back({std::move(loop), origin});
  }
  solve_bounds(nest, levels);
  return reorder(outermost, std::move(levels));
}

Schedule candidates(const ir::Program& program) {
  Schedule calls;
  for (const ir::Cursor& cursor : all_loops(program)) {
    const std::vector<const ir::Loop*> nest = ir::perfect_nest(loop_at(cursor));
    for (const ir::Loop* inner : std::span(nest).subspan(1)) {
      calls.push_back({"MapInterchange", {inner->index, nest.front()->index}});
    }
  }
  return calls;
}

} // namespace

const Step map_interchange{"MapInterchange", "MapInterchange(LOOP, LOOP, ...)",
                           "Permutes loops among their own positions, outermost first.", run,
                           candidates};

} // namespace weir::transforms
