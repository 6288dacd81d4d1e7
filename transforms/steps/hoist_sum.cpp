#include "transforms/steps/hoist_sum.hpp"

#include "ir/analysis/prove.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/independence.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/faults.hpp"
#include "transforms/motion/handover.hpp"
#include "transforms/motion/names.hpp"
#include "transforms/motion/order.hpp"

#include <algorithm>
#include <utility>

namespace weir::transforms {
namespace {

using ir::Expr;

/// A perfect nest around one update, whose outermost loop sums.
struct Sum {
  ir::Cursor outer;
  ir::Cursor place;
  ir::Write update;
  Expr identity;
  /// The other loops between `outer` and the update; the last `inside` of them are in the sum's.
  std::vector<ir::Loop> columns{};
  std::size_t inside = 0;
};

Sum require_sum(const ir::Cursor& place, const ir::Cursor& outer) {
  const ir::Loop& loop = loop_at(place);
  if (place.depth() <= outer.depth() || !encloses(outer, place)) {
    refuse("{} is not inside {}", loop.index, loop_at(outer).index);
  }
  const std::vector<const ir::Loop*> nest = ir::perfect_nest(loop);
  const ir::Block& body = nest.back()->body;
  const ir::Write* write = body.nodes.size() == 1 ? ir::sole_write(body.nodes[0]) : nullptr;
  const auto identity = write != nullptr && write->wcr ? write->wcr->identity() : std::nullopt;
  if (!identity || !body.locals.empty() || ir::mentions(write->target, loop.index) ||
      may_fault(*write)) {
    refuse("{} is not a sum: one unchecked update, by a built-in operator, of a place that stays",
           loop.index);
  }
  Sum sum{outer, place, *write, *identity, {}, nest.size() - 1};
  for (std::size_t depth = outer.depth() + 1; depth < place.depth(); ++depth) {
    const auto* between = ancestor(place, depth).node().as<ir::Loop>();
    if (between == nullptr) {
      refuse("more than loops stand between {} and {}", loop_at(outer).index, loop.index);
    }
    sum.columns.push_back(*between);
  }
  for (const ir::Loop* inner : std::span(nest).subspan(1)) {
    sum.columns.push_back(*inner);
  }
  return sum;
}

/// A slice that starts at `row` gives indices such as `row + k`. If all that the loop moves have
/// the same multiple of `row`, this is it: counted from there, they no longer vary with the row.
Expr drift_of(const ir::Loop& loop, const std::string& row, const Expr& term) {
  std::set<Expr> strides;
  ir::for_each(term, [&](const Expr& part) {
    for (const Expr& index : part.operands()) {
      if (part.op() == ir::Op::Memlet && ir::mentions(index, loop.index)) {
        const bool is_plain = ir::stride_of(index, loop.index) == Expr(1);
        strides.insert(is_plain ? ir::stride_of(index, row).value_or(0) : 0);
      }
    }
  });
  const bool agree = strides.size() == 1 && strides.begin()->as_integer();
  return agree ? *strides.begin() * ir::symbol(row) : 0;
}

class Hoister {
public:
  Hoister(Sum sum, std::string buffer)
      : sum_(std::move(sum)), rows_(loop_at(sum_.outer)), names_(sum_.place.program()),
        context_(sum_.outer.context().assuming(ir::lt(rows_.begin, rows_.end))),
        where_(sum_.place.node().location()),
        buffer_{.name = std::move(buffer), .type = sum_.update.target.type(), .location = where_} {
    add_dimension(rows_, {rows_.begin, rows_.end}, 0);
    for (const ir::Loop& column : sum_.columns) {
      const Expr drift = drift_in(column);
      add_dimension(column, {lowest(column.begin + drift), highest(column.end + drift)}, drift);
    }
    const ir::Loop& terms = loop_at(sum_.place);
    drift_ = drift_in(terms);
    common_ = map_over(terms, {highest(terms.begin + drift_), lowest(terms.end + drift_)}, drift_);
  }

  ir::Program hoist() {
    std::vector<ir::Loop> loops = box_;
    loops.push_back(common_);
    const Expr term = ir::simplify(ir::substitute(sum_.update.value, moved_));
    const ir::Block ahead =
        ir::nest(std::move(loops), writing({element(ahead_), term, sum_.update.wcr}), where_);
    require_ready(ahead);

    ir::Block block =
        names_.copy(ir::nest(box_, writing({element(ahead_), sum_.identity}), where_));
    append(block, ahead);
    const ir::Program rest = splice({sum_.place}, remainder());
    const ir::Cursor outer = require_loop(rest, rows_.index);
    block.nodes.push_back(outer.node());
    block.locals = {buffer_};
    const Expr runs = ir::lt(rows_.begin, rows_.end);
    if (!ir::prove(outer.context(), runs)) {
      block = {{{ir::If{runs, block}, outer.node().location()}}};
    }
    return splice({outer}, std::move(block));
  }

private:
  struct Bounds {
    Expr begin;
    Expr end;
  };

  Expr lowest(const Expr& bound) const {
    return ir::simplify(context_, least(ir::simplify(bound), {&rows_, 1}));
  }
  Expr highest(const Expr& bound) const {
    return ir::simplify(context_, greatest(ir::simplify(bound), {&rows_, 1}));
  }

  Expr drift_in(const ir::Loop& loop) const {
    const std::vector<std::string> inner = ir::declared_names(rows_.body);
    if (ir::mentions_any(loop.begin, inner) || ir::mentions_any(loop.end, inner)) {
      refuse("the bounds of {} depend on a loop inside {}", loop.index, rows_.index);
    }
    return drift_of(loop, rows_.index, sum_.update.value);
  }

  /// The loop that stands for an old one in the nest ahead, with an index greater by `drift`.
  ir::Loop map_over(const ir::Loop& old, const Bounds& bounds, const Expr& drift) {
    if (old.step != 1 || old.schedule != ir::LoopSchedule{}) {
      refuse("{} has a step or a schedule", old.index);
    }
    const ir::Loop loop{.index = names_.take(fmt::format("{}_{}", buffer_.name, moved_.size())),
                        .begin = bounds.begin,
                        .end = bounds.end,
                        .is_map = true,
                        .joined = !moved_.empty()};
    moved_.emplace(old.index, ir::symbol(loop.index) - ir::substitute(drift, moved_));
    return loop;
  }

  void add_dimension(const ir::Loop& old, const Bounds& bounds, const Expr& drift) {
    box_.push_back(map_over(old, bounds, drift));
    const Expr extent = ir::trip_count(box_.back());
    const std::optional<std::int64_t> most = ir::evident_maximum(extent);
    buffer_.shape.push_back(ir::simplify(context_, ir::maximum(most ? *most : extent, 0)));
    ahead_.push_back(ir::simplify(ir::symbol(box_.back().index) - bounds.begin));
    behind_.push_back(ir::simplify(ir::symbol(old.index) + drift - bounds.begin));
  }

  Expr element(const std::vector<Expr>& indices) const {
    return ir::memlet(buffer_.name, buffer_.type, indices);
  }

  ir::Block writing(const ir::Write& write) const { return {{{ir::Tasklet{{write}}, where_}}}; }

  /// The box holds results that no row needs, and their operands too must exist.
  void require_ready(const ir::Block& ahead) const {
    if (ir::escapes(rows_.body)) {
      refuse("a break or return may end {} early", rows_.index);
    }
    for (const std::string& inner : ir::declared_names(rows_.body)) {
      if (ir::mentions(ahead, inner)) {
        refuse("the terms need {}, which exists only inside {}", inner, rows_.index);
      }
    }
    const std::vector<ir::Access> reads =
        of_kind(ir::accesses(context_.declaring({buffer_}), ahead.nodes), ir::Access::Kind::Read);
    for (const ir::Access& read : reads) {
      const std::vector<Expr>& shape = read.context.container(read.container()).shape;
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (!ir::prove(read.context, ir::in_range(read.memlet[axis], shape[axis]))) {
          refuse("{} might be read out of range", read.container());
        }
      }
    }
    require_none(ir::dependence(sum_.outer.context(), all_writes({sum_.outer}), reads),
                 fmt::format("{} writes what the common terms read", rows_.index));
    for (const ir::Cursor& map : loops_around(sum_.outer)) {
      const std::string& index = loop_at(map).index;
      if (loop_at(map).is_map) {
        require_none(ir::dependence(map.context(), all_writes({map}), reads,
                                    ir::ne(ir::symbol(index), ir::primed(index))),
                     fmt::format("another iteration of {} writes what would be read", index));
      }
    }
  }

  /// What is left of the sum: the total of the common terms, and those before and after them.
  ir::Block remainder() {
    const auto inside = static_cast<std::ptrdiff_t>(sum_.inside);
    ir::Block block = names_.copy(
        ir::nest({sum_.columns.end() - inside, sum_.columns.end()},
                 writing({sum_.update.target, element(behind_), sum_.update.wcr}), where_));
    const ir::Context context = sum_.place.context();
    const ir::Loop& terms = loop_at(sum_.place);
    bool is_first = true;
    for (const auto& [begin, end] :
         {Bounds{terms.begin, ir::minimum(terms.end, common_.begin - drift_)},
          Bounds{ir::maximum(common_.begin, common_.end) - drift_, terms.end}}) {
      if (ir::prove(context, ir::le(end, begin))) {
        continue;
      }
      ir::Loop piece = terms;
      piece.begin = ir::simplify(context, begin);
      piece.end = ir::simplify(context, end);
      piece.joined = false;
      const ir::Block nest{{{std::move(piece), where_}}};
      append(block, std::exchange(is_first, false) ? nest : names_.copy(nest));
    }
    return block;
  }

  Sum sum_;
  ir::Loop rows_;
  FreshNames names_;
  ir::Context context_;
  ir::Location where_;
  ir::Container buffer_;
  /// The loops over the buffer, and its indices in them and in the old loops.
  std::vector<ir::Loop> box_;
  std::vector<Expr> ahead_;
  std::vector<Expr> behind_;
  /// The old indices in terms of the new ones.
  ir::Substitution moved_;
  ir::Loop common_;
  Expr drift_;
};

ir::Program run(const ir::Program& original, const Call& call) {
  const Arguments arguments(call, {"sum"}, {"out_of", "name"});
  const ir::Program program = with_maps(original, {arguments.name("sum")});
  Sum sum = require_sum(require_loop(program, arguments.name("sum")),
                        require_loop(program, arguments.name("out_of")));
  std::string buffer = arguments.new_name(program, sum.update.target.name() + "_ahead");
  return Hoister(std::move(sum), std::move(buffer)).hoist();
}

Schedule candidates(const ir::Program& program) {
  Schedule calls;
  for (const ir::Cursor& sum : all_loops(program)) {
    for (const ir::Cursor& outer : loops_around(sum)) {
      if (ir::perfect_nest(loop_at(sum)).back()->body.nodes.size() == 1) {
        calls.push_back({"HoistSum", {loop_at(sum).index}, {{"out_of", loop_at(outer).index}}});
      }
    }
  }
  return calls;
}

} // namespace

const Step hoist_sum{"HoistSum", "HoistSum(LOOP, out_of=LOOP, name=)",
                     "Computes ahead of a loop the terms of a sum that all its iterations have.",
                     run, candidates};

} // namespace weir::transforms
