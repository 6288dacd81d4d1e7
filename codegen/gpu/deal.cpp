#include "codegen/gpu/deal.hpp"

#include "codegen/gpu/jam.hpp"
#include "codegen/gpu/phases.hpp"
#include "codegen/gpu/placement.hpp"
#include "codegen/passes/settle_schedules.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/integers.hpp"

#include <algorithm>
#include <ranges>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

/// The most copies of a body that a thread's passes are unrolled into without being asked.
constexpr std::int64_t most_implied_copies = 32;
constexpr std::int64_t most_unrolled_passes = 4096;

/// A block with and without its guards.
struct Versions {
  Block full{};
  Block guarded{};
  /// No guard can fail if all of these are positive.
  std::vector<Expr> margins{};
  /// Whether some margin stands for several guards, so that testing it saves anything.
  bool saves_tests = false;

  void require(const Expr& margin) {
    const Linear form = linear(margin);
    const auto is_alike = [&](const Expr& known) { return linear(known).terms == form.terms; };
    if (const auto alike = std::ranges::find_if(margins, is_alike); alike == margins.end()) {
      margins.push_back(margin);
    } else if (form.offset < linear(*alike).offset) {
      *alike = margin;
    }
  }
};

/// `0 < margin`, with its negative terms on the left.
Expr is_positive(const Expr& margin) {
  Linear left = linear(-margin);
  Linear right;
  std::erase_if(left.terms, [&](const auto& term) {
    return term.second < 0 && right.terms.emplace(term.first, -term.second).second;
  });
  if (left.offset < 0 && !left.terms.empty()) {
    std::swap(left.offset, right.offset);
    right.offset = -right.offset;
  }
  return lt(to_expr(left), to_expr(right));
}

Expr all_positive(std::span<const Expr> margins) {
  Expr all = boolean(true);
  for (const Expr& margin : margins) {
    all = both(all, is_positive(margin));
  }
  return all;
}

Block settled(const Versions& versions, const Location& where) {
  const Expr is_full = all_positive(versions.margins);
  return versions.saves_tests && is_full.as_integer() != 0
             ? block_of(If{is_full, versions.full, versions.guarded}, where)
             : versions.guarded;
}

Versions only(const Block& block) {
  return {block, block};
}

/// Puts an unrolled loop around the versions, and takes each margin where it is least.
Versions counted(const Loop& counter, bool counts_lanes, const Versions& inner,
                 const Location& where) {
  Versions outer{inner.full, inner.guarded, {}, inner.saves_tests};
  for (const Expr& margin : inner.margins) {
    const auto stride = stride_of(margin, counter.index);
    const auto slope = stride ? stride->as_integer() : std::nullopt;
    if (!slope) {
      outer = only(settled(inner, where));
      break;
    }
    outer.saves_tests = outer.saves_tests || *slope != 0;
    outer.require(
        simplify(substitute(margin, {{counter.index, *slope < 0 ? counter.end - 1 : 0}})));
  }
  for (Block* body : {&outer.full, &outer.guarded}) {
    *body = counts_lanes ? jammed(counter, *body, where) : nest({counter}, *body, where);
  }
  return outer;
}

/// The loops that one loop becomes, and its index in terms of theirs.
struct Cut {
  std::optional<Loop> rolled{};
  std::vector<Loop> counters{};
  Expr index{};
};

class Dealer {
public:
  Dealer(Expr thread, Names& names) : thread_(std::move(thread)), names_(&names) {}

  Versions deal(const Block& block, const Context& context, std::int64_t copies) {
    Versions all = only({.locals = block.locals});
    const Context inside = context.declaring(block.locals);
    for (const Node& node : block.nodes) {
      Versions next = deal(node, inside, copies);
      if (coordinates_.empty()) { // a version of several phases would repeat too much
        next = only(settled(next, node.location()));
      }
      append(all.full, next.full);
      append(all.guarded, next.guarded);
      all.saves_tests = all.saves_tests || next.saves_tests;
      std::ranges::for_each(next.margins, [&](const Expr& margin) { all.require(margin); });
    }
    return all;
  }

private:
  Versions deal(const Node& node, const Context& context, std::int64_t copies) {
    const auto* loop = node.as<Loop>();
    if (is_thread_nest(node) && !coordinates_.contains(loop->index)) {
      return only({{as_phase(node, context)}});
    }
    if (is_thread_nest(node) ||
        (loop != nullptr && (loop->schedule.width != 1 || loop->schedule.unroll != 1))) {
      return deal(*loop, node.location(), context, copies);
    }
    return only({{map_blocks(node, [&](const Block& inner, std::size_t which) {
      return settled(deal(inner, context.inside(node, which), copies), node.location());
    })}});
  }

  Node as_phase(const Node& nest, const Context& context) {
    const std::vector<const Loop*> group = parallel_group(*nest.as<Loop>());
    std::int64_t threads = 1;
    for (const Loop* loop : std::views::reverse(group)) {
      const int count = loop->schedule.threads;
      coordinates_[loop->index] = simplify(mod(floor_div(thread_, threads), count));
      threads *= count;
    }
    const Context inside = context.inside(phase(thread_, threads, {}, {}));
    for (auto& [index, coordinate] : coordinates_) {
      coordinate = simplify(inside, coordinate);
    }
    const Block body = settled(deal(nest, inside, 1), nest.location());
    coordinates_.clear();
    return phase(thread_, threads, body, nest.location());
  }

  Cut cut(const Loop& loop, const Context& context, std::int64_t copies) {
    const LoopSchedule& schedule = loop.schedule;
    const bool is_shared = schedule.placement == Placement::Thread;
    const std::int64_t round = std::int64_t{is_shared ? schedule.threads : 1} * schedule.width;
    const Expr own = (is_shared ? coordinates_.at(loop.index) : 0) * schedule.width;
    const auto most = constant_maximum(context, trip_count(loop));
    const std::int64_t passes = most ? std::max<std::int64_t>(ceil_div(*most, round), 1) : 0;
    const std::int64_t limit = schedule.unroll == LoopSchedule::whole ? most_unrolled_passes
                               : is_shared && schedule.unroll == 1    ? most_implied_copies / copies
                                                                      : schedule.unroll;
    Cut result;
    const auto count = [&](const std::string& suffix, std::int64_t extent) {
      if (extent > 1) {
        result.counters.push_back(unrolled_loop(names_->fresh(loop.index + suffix), extent));
      }
      return extent > 1 ? symbol(result.counters.back().index) : Expr(0);
    };
    Expr first = loop.begin + own * loop.step;
    std::int64_t unrolled = passes;
    if (!most || passes > std::max<std::int64_t>(limit, 1)) {
      unrolled = std::max(schedule.unroll, 1);
      result.rolled = counted_loop(names_->fresh(loop.index + "_first"), loop.end);
      result.rolled->begin = simplify(first);
      result.rolled->step = unrolled * round * loop.step;
      first = symbol(result.rolled->index);
    }
    const Expr pass = count("_pass", unrolled);
    result.index = simplify(first + (pass * round + count("_lane", schedule.width)) * loop.step);
    return result;
  }

  Versions deal(const Loop& loop, const Location& where, Context context, std::int64_t copies) {
    const Cut parts = cut(loop, context, copies);
    if (parts.rolled) {
      context = context.with(fact_of(*parts.rolled));
    }
    for (const Loop& counter : parts.counters) {
      context = context.with(fact_of(counter));
    }
    std::vector<Expr> margins = operands_of(Op::Min, loop.end);
    std::ranges::transform(margins, margins.begin(),
                           [&](const Expr& end) { return simplify(end - parts.index); });
    std::erase_if(margins, [&](const Expr& margin) { return prove(context, lt(0, margin)); });
    const Expr guard = all_positive(margins);

    const bool has_passes = std::ssize(parts.counters) > (loop.schedule.width > 1 ? 1 : 0);
    copies *= has_passes ? parts.counters.front().end.as_integer().value_or(1) : 1;
    Versions versions =
        deal(substitute(loop.body, {{loop.index, parts.index}}), context.assuming(guard), copies);
    if (!margins.empty()) {
      versions.guarded = block_of(If{guard, versions.guarded}, where);
      std::ranges::for_each(margins, [&](const Expr& margin) { versions.require(margin); });
    }
    for (auto counter = parts.counters.rbegin(); counter != parts.counters.rend(); ++counter) {
      // Outside a phase, an array of the lanes' scalars would be one for the whole block.
      const bool counts_lanes =
          loop.schedule.width > 1 && counter == parts.counters.rbegin() && !coordinates_.empty();
      versions = counted(*counter, counts_lanes, versions, where);
    }
    return parts.rolled ? only(nest({*parts.rolled}, settled(versions, where), where)) : versions;
  }

  Expr thread_;
  Names* names_;
  /// For each loop of the nest being dealt, which of that loop's threads this one is.
  std::map<std::string, Expr> coordinates_;
};

} // namespace

Block deal_iterations(const Block& block, const Context& context, const Expr& thread,
                      Names& names) {
  return Dealer(thread, names).deal(block, context, 1).guarded;
}

} // namespace weir::codegen::gpu
