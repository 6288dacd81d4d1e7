#include "transforms/steps/time_tiling.hpp"

#include "ir/analysis/prove.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/loops/sweeps.hpp"
#include "transforms/motion/faults.hpp"
#include "transforms/motion/names.hpp"
#include "transforms/motion/order.hpp"
#include "transforms/motion/run.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

using ir::Expr;

/// Far beyond any cache, and far from overflow in the bounds.
constexpr std::int64_t largest_argument = 1 << 24;

/// The tiling of one axis.
struct Bands {
  Sweeps sweeps;
  ir::Loop phases;
  ir::Loop bands;

  /// The positions that a statement takes in this band and phase, `elapsed` steps into the tile.
  std::pair<Expr, Expr> share(std::size_t statement, const Expr& elapsed) const {
    const Expr spread = elapsed * sweeps.reach + sweeps.statements[statement].lag;
    const Expr left = ir::symbol(bands.index);
    const Expr right = left + bands.step;
    const Expr is_first = ir::eq(ir::symbol(phases.index), 0);
    return {ir::simplify(ir::select(is_first, left + spread, right - spread)),
            ir::simplify(ir::select(is_first, right - spread, right + spread))};
  }
};

/// The first of some positions, and the one after the last.
using Extent = std::pair<Expr, Expr>;

Extent hull(const std::optional<Extent>& a, const Extent& b) {
  return a ? Extent{ir::simplify(ir::minimum(a->first, b.first)),
                    ir::simplify(ir::maximum(a->second, b.second))}
           : b;
}

/// The positions at which a statement can write anything without leaving its arrays.
Extent room_for(const ir::Cursor& statement, const Expr& position, std::size_t axis) {
  std::optional<Extent> room;
  for (const ir::Access& write : all_writes({statement})) {
    const Expr first = ir::simplify(position - write.memlet[axis]);
    room = hull(room, {first, first + write.context.container(write.container()).shape[axis]});
  }
  return room.value();
}

/// The positions that a statement takes. Under a false condition or in an empty range they could
/// lie anywhere, and the bands must not walk all the way there.
Extent extent_of(const ir::Cursor& statement, const Expr& position, std::size_t axis) {
  const ir::Cursor time = statement.parent().value();
  std::vector<ir::Loop> loops{loop_at(time)};
  if (const auto* outermost = statement.node().as<ir::Loop>()) {
    for (const ir::Loop* loop : ir::perfect_nest(*outermost)) {
      loops.push_back(*loop);
    }
  }
  const Expr first = least(position, loops);
  const Expr end = greatest(position, loops) + 1;
  const auto [lowest, highest] = room_for(statement, position, axis);
  if (ir::prove(time.context(), ir::both(ir::le(lowest, first), ir::le(end, highest)))) {
    return {first, end};
  }
  if (may_fault(statement.node())) {
    refuse("line {} has a run-time check, and may lie outside its arrays on axis {}",
           statement.node().location().line, axis);
  }
  return {ir::maximum(first, lowest), ir::minimum(end, highest)};
}

Bands bands_of(const ir::Cursor& time, std::size_t axis, std::int64_t width, std::int64_t steps,
               const std::string& stem, FreshNames& names) {
  Sweeps sweeps = require_sweeps(time, axis);
  const std::int64_t spread = (steps - 1) * sweeps.reach + sweeps.statements.back().lag;
  if (width < 2 * spread) {
    refuse("effects spread by {} each way on axis {}, so a tile needs a width of {}", spread, axis,
           2 * spread);
  }
  std::optional<Extent> all;
  for (std::size_t statement = 0; statement < sweeps.statements.size(); ++statement) {
    all = hull(all, extent_of(time.child(statement), sweeps.statements[statement].position, axis));
  }
  const auto [first, end] = all.value();
  return {std::move(sweeps),
          {.index = names.take(stem + "_phase"), .begin = 0, .end = 2},
          {.index = names.take(stem + "_band"),
           .begin = ir::simplify(time.context(), first - spread),
           .end = ir::simplify(time.context(), end),
           .step = width,
           .is_map = true,
           .joined = axis > 0}};
}

/// The statement, at the positions from `first` up to `end` only.
ir::Block clipped(const ir::Block& statement, const Sweep& sweep, const Expr& first,
                  const Expr& end) {
  if (sweep.loop.empty()) {
    const Expr is_inside = ir::both(ir::le(first, sweep.position), ir::lt(sweep.position, end));
    return {{{ir::If{is_inside, statement}, statement.nodes.front().location()}}};
  }
  const Expr offset = ir::simplify(sweep.position - ir::symbol(sweep.loop));
  return ir::rewrite_nodes(statement, [&](const ir::Node& node) -> std::vector<ir::Node> {
    if (ir::declared_name(node) != sweep.loop) {
      return {node};
    }
    ir::Loop loop = *node.as<ir::Loop>();
    loop.begin = ir::simplify(ir::maximum(loop.begin, first - offset));
    loop.end = ir::simplify(ir::minimum(loop.end, end - offset));
    return {{std::move(loop), node.location()}};
  });
}

void require_time_loop(const ir::Cursor& time) {
  const ir::Loop& loop = loop_at(time);
  if (loop.is_map || loop.step != 1 || loop.schedule != ir::LoopSchedule{}) {
    refuse("{} is not an unscheduled range loop with a step of 1", loop.index);
  }
  if (loop.body.nodes.empty() || ir::escapes(loop.body)) {
    refuse("{} is empty, or a break or return leaves it", loop.index);
  }
  if (std::ranges::any_of(relatives(time), [](const ir::Loop* other) {
        return ir::is_concurrent(other->schedule.placement);
      })) {
    refuse("a loop in or around {} has been given to threads; tile first", loop.index);
  }
  for (const ir::Container& local : loop.body.locals) {
    if (std::ranges::any_of(local.shape,
                            [&](const Expr& extent) { return ir::mentions(extent, loop.index); })) {
      refuse("the shape of {} changes with {}", local.name, loop.index);
    }
  }
}

/// The temporaries of a time step, as they are declared for all steps and all bands at once.
std::vector<ir::Container> hoisted_locals(const ir::Cursor& time) {
  std::vector<ir::Container> locals = loop_at(time).body.locals;
  for (ir::Container& local : locals) {
    local.storage = ir::Storage::Automatic;
  }
  return locals;
}

/// Whether the arrays that the loop uses take more than so many bytes.
Expr exceeds(const ir::Cursor& time, std::int64_t bytes) {
  const auto real = [](const Expr& count) { return ir::cast(ir::Type::Float64, count); };
  std::set<std::string> seen;
  Expr total = real(0);
  for (const ir::Access& access : Run{time.child(), loop_at(time).body.nodes.size()}.accesses()) {
    const ir::Container& array = access.context.container(access.container());
    if (!array.shape.empty() && seen.insert(array.name).second) {
      Expr size = real(ir::bytes(array.type));
      for (const Expr& extent : array.shape) {
        size = size * real(extent);
      }
      total = total + size;
    }
  }
  return ir::lt(real(bytes), total);
}

/// With fewer, threads would stand idle that the untiled sweeps keep busy.
Expr has_several_bands(std::span<const Bands> axes) {
  constexpr std::int64_t several = 4;
  Expr found = ir::boolean(false);
  for (const Bands& axis : axes) {
    found = ir::either(found, ir::le(several, ir::trip_count(axis.bands)));
  }
  return found;
}

/// A copy is a sweep like any other.
ir::Program with_copies_expanded(const ir::Cursor& time) {
  ir::Loop loop = loop_at(time);
  loop.body = ir::rewrite_nodes(loop.body, [](const ir::Node& node) {
    const auto* library = node.as<ir::Library>();
    const bool is_copy = library != nullptr && library->kind == ir::Library::Kind::Copy;
    return is_copy ? library->definition.nodes : std::vector{node};
  });
  return replace_loop(time, std::move(loop));
}

/// What the names of the new loops start with.
std::string read_stem(const ir::Program& program, const Arguments& arguments) {
  if (!arguments.has("name")) {
    return arguments.name("loop");
  }
  for (const char* suffix : {"_tile", "_phase", "_band"}) {
    require_free(program, arguments.name("name") + suffix);
  }
  return arguments.name("name");
}

ir::Program run(const ir::Program& original, const Call& call) {
  const Arguments arguments(call, {"loop"}, {"steps", "tile", "above", "name"});
  const ir::Program program = with_copies_expanded(require_loop(original, arguments.name("loop")));
  const ir::Cursor time = require_loop(program, arguments.name("loop"));
  const std::int64_t steps = arguments.integer("steps");
  const std::vector<std::int64_t> widths = arguments.integers("tile");
  if (std::min(steps, std::ranges::min(widths)) < 1 ||
      std::max(steps, std::ranges::max(widths)) > largest_argument) {
    refuse("`steps` and `tile` must lie between 1 and {}", largest_argument);
  }
  if (arguments.has("above") && arguments.integer("above") < 0) {
    refuse("`above` must not be negative");
  }
  require_time_loop(time);

  const std::string stem = read_stem(program, arguments);
  FreshNames names(program);
  ir::Loop inner = loop_at(time);
  std::vector<ir::Loop> loops{{names.take(stem + "_tile"), inner.begin, inner.end, steps}};
  std::vector<Bands> axes;
  axes.reserve(widths.size());
  for (const std::int64_t width : widths) {
    axes.push_back(bands_of(time, axes.size(), width, steps, stem, names));
  }
  std::ranges::transform(axes, std::back_inserter(loops), &Bands::phases);
  std::ranges::transform(axes, std::back_inserter(loops), &Bands::bands);
  const Expr runs = ir::simplify(time.context(), ir::lt(inner.begin, inner.end));
  inner.begin = ir::symbol(loops.front().index);
  inner.end = ir::simplify(ir::minimum(inner.begin + steps, inner.end));
  loops.push_back(inner);

  ir::Block body;
  for (std::size_t statement = 0; statement < inner.body.nodes.size(); ++statement) {
    ir::Block part{{inner.body.nodes[statement]}};
    for (const Bands& axis : axes) {
      const auto [first, end] = axis.share(statement, ir::symbol(inner.index) - inner.begin);
      part = clipped(part, axis.sweeps.statements[statement], first, end);
    }
    append(body, part);
  }
  const ir::Location& where = time.node().location();
  ir::Block tiled = ir::nest(std::move(loops), std::move(body), where);
  tiled.locals = hoisted_locals(time);
  if (!tiled.locals.empty()) { // where no step runs, nothing says that their shapes make sense
    tiled = {{{ir::If{runs, tiled}, where}}};
  }
  if (!arguments.has("above")) {
    return replace_nest(time, tiled.nodes.front());
  }
  const Expr is_large =
      ir::simplify(ir::both(exceeds(time, arguments.integer("above")), has_several_bands(axes)));
  if (const std::optional<std::int64_t> known = is_large.as_integer()) {
    if (*known == 0) {
      refuse("the arrays are no larger than that, or have too few bands");
    }
    return replace_nest(time, tiled.nodes.front());
  }
  return replace_nest(time, {ir::If{is_large, tiled, names.copy({{time.node()}})}, where});
}

Schedule candidates(const ir::Program& program) {
  constexpr std::int64_t steps = 2;
  constexpr std::int64_t width = 8;
  Schedule calls;
  for (const ir::Loop* loop : loops_within(program.body)) {
    if (!loop->is_map && !loops_within(loop->body).empty()) {
      calls.push_back({"TimeTiling", {loop->index}, {{"steps", steps}, {"tile", width}}});
    }
  }
  return calls;
}

} // namespace

const Step time_tiling{"TimeTiling", "TimeTiling(LOOP, steps=, tile=, above=, name=)",
                       "Takes each band of a grid through several steps of a time loop in turn.",
                       run, candidates};

} // namespace weir::transforms
