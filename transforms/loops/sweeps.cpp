#include "transforms/loops/sweeps.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/order.hpp"
#include "transforms/motion/run.hpp"

#include <algorithm>
#include <cstdlib>

namespace weir::transforms {
namespace {

/// Past this a statement is no stencil, and sums of distances could overflow.
constexpr std::int64_t widest_stencil = 1 << 20;

/// An access to a container that the time loop writes, at a distance from its sweep's position.
struct Touch {
  std::string container;
  std::int64_t distance;
  bool writes;

  auto operator<=>(const Touch&) const = default;
};

ir::Expr index_on(const ir::Access& access, std::size_t axis) {
  if (access.memlet.operands().size() <= axis || !access.memlet[axis].is_pure()) {
    refuse("the loop writes {}, and {} has no index on axis {} that is known beforehand",
           access.container(), ir::to_string(access.memlet), axis);
  }
  return access.memlet[axis];
}

Sweep sweep_of(const ir::Cursor& statement, const std::string& time, std::size_t axis) {
  const ir::Node& node = statement.node();
  const std::vector<ir::Access> writes = all_writes({statement});
  if (writes.empty()) {
    refuse("the statement on line {} writes nothing", node.location().line);
  }
  Sweep sweep{index_on(writes.front(), axis)};
  ir::Expr rest = sweep.position;
  if (const auto* outermost = node.as<ir::Loop>()) {
    for (const ir::Loop* loop : ir::perfect_nest(*outermost)) {
      if (!loop->is_map) {
        break;
      }
      if (ir::mentions(rest, loop->index) && loop->step == 1 &&
          loop->schedule.unroll != ir::LoopSchedule::whole) {
        sweep.loop = loop->index;
      }
    }
  }
  if (!sweep.loop.empty()) {
    rest = ir::simplify(rest - ir::symbol(sweep.loop));
  }
  if (ir::mentions(rest, time) || ir::mentions_any(rest, ir::declared_names({{node}}))) {
    refuse("{} neither keeps its place on axis {} nor follows a map along it",
           ir::to_string(writes.front().memlet), axis);
  }
  return sweep;
}

std::set<Touch> touches_of(const ir::Cursor& statement, const Sweep& sweep, std::size_t axis,
                           const std::set<std::string>& written) {
  std::set<Touch> touches;
  for (const ir::Access& access : Run{statement}.accesses()) {
    if (!written.contains(access.container())) {
      continue;
    }
    const auto distance = ir::simplify(index_on(access, axis) - sweep.position).as_integer();
    if (!distance || *distance > widest_stencil || *distance < -widest_stencil) {
      refuse("on axis {}, {} is not at a short, fixed distance from what line {} writes", axis,
             ir::to_string(access.memlet), statement.node().location().line);
    }
    touches.insert({access.container(), *distance, access.kind != ir::Access::Kind::Read});
  }
  return touches;
}

/// How far apart two statements can be and still depend on each other.
std::int64_t range_between(const std::set<Touch>& first, const std::set<Touch>& second) {
  std::int64_t range = 0;
  for (const Touch& a : first) {
    for (const Touch& b : second) {
      if (a.container == b.container && (a.writes || b.writes)) {
        range = std::max(range, std::abs(a.distance - b.distance));
      }
    }
  }
  return range;
}

} // namespace

Sweeps require_sweeps(const ir::Cursor& time_loop, std::size_t axis) {
  const ir::Loop& loop = loop_at(time_loop);
  const std::set<std::string> written = ir::written_containers(loop.body);
  Sweeps sweeps;
  std::vector<std::set<Touch>> touches;
  for (std::size_t latest = 0; latest < loop.body.nodes.size(); ++latest) {
    const ir::Cursor statement = time_loop.child(latest);
    Sweep sweep = sweep_of(statement, loop.index, axis);
    touches.push_back(touches_of(statement, sweep, axis, written));
    for (std::size_t earlier = 0; earlier < latest; ++earlier) {
      sweep.lag = std::max(sweep.lag, sweeps.statements[earlier].lag +
                                          range_between(touches[earlier], touches[latest]));
    }
    sweeps.statements.push_back(sweep);
    for (std::size_t again = 0; again <= latest; ++again) { // in the next time step
      sweeps.reach = std::max(sweeps.reach, sweep.lag - sweeps.statements[again].lag +
                                                range_between(touches[again], touches[latest]));
    }
  }
  return sweeps;
}

std::optional<std::int64_t> reach_on(const ir::Cursor& time_loop, std::size_t axis) try {
  return require_sweeps(time_loop, axis).reach;
} catch (const Refusal&) {
  return std::nullopt;
}

} // namespace weir::transforms
