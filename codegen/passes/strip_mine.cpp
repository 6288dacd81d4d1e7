#include "codegen/passes/strip_mine.hpp"

#include "codegen/passes/marks.hpp"
#include "codegen/passes/varying.hpp"
#include "ir/analysis/partition.hpp"

#include <algorithm>
#include <bit>

namespace weir::codegen {

using namespace ir;

namespace {

bool differs_in_every_lane(const Expr& target, const Varying& varying) {
  return std::ranges::any_of(
      target.operands(), [&](const Expr& index) { return varying.stride(index).value_or(0) != 0; });
}

/// Whether it is a statement that all lanes can run at once.
bool takes_lanes(const Node& node) {
  const auto* push = node.as<Push>();
  return node.as<Tasklet>() != nullptr || node.as<Check>() != nullptr ||
         (push != nullptr && !is_complex(push->value.type()));
}

/// A reduction cannot, since its accumulators would have to leave the registers.
bool can_run_masked(const Node& branch, const Varying& varying) {
  const auto reduces = [&](const Write& write) {
    return write.wcr && !varying.has_scalar(write.target.name()) &&
           !differs_in_every_lane(write.target, varying);
  };
  return !any_node({{branch}}, [&](const Node& node) {
    const auto* tasklet = node.as<Tasklet>();
    return tasklet != nullptr ? std::ranges::any_of(tasklet->writes, reduces)
                              : node.as<If>() == nullptr && !takes_lanes(node);
  });
}

bool has_indices_from_data(const Node& node, const Varying& varying) {
  bool found = false;
  for_each_memlet({{node}}, [&](const Expr& memlet) {
    found = found || std::ranges::any_of(memlet.operands(), [&](const Expr& index) {
              return !index.is_pure() && varying.in(index);
            });
  });
  return found;
}

bool keeps_lanes_together(const Loop& loop, const Varying& varying, const Machine& machine) {
  // Without AVX-512's mask registers, testing each lane of a gather is slower than a scalar loop.
  const bool masks_gathers = machine.vector_bytes == 64 || is_one_vector(loop);
  const auto can_diverge = [&](const Node& node) {
    return can_run_masked(node, varying) &&
           (masks_gathers || !has_indices_from_data(node, varying));
  };
  const auto has_array = [](const Block* block) {
    return !std::ranges::all_of(block->locals, is_scalar);
  };
  return !has_array(&loop.body) && !any_node(loop.body, [&](const Node& node) {
    if (takes_lanes(node) || !targets(node).empty()) {
      return !takes_lanes(node);
    }
    const bool diverges =
        std::ranges::any_of(expressions(node), [&](const Expr& expr) { return varying.in(expr); });
    return std::ranges::any_of(blocks(node), has_array) || (diverges && !can_diverge(node));
  });
}

/// An element that every iteration updates, and the lanes that stand in for it.
struct Reduction {
  Expr target;
  Wcr wcr;
  Expr identity;
  ComplexLayout layout;
  std::string lanes{};
};

/// A plain sum of interleaved numbers need not part them.
ComplexLayout accumulator_layout(const Write& write, const Context& context) {
  const Container* source =
      write.value.op() == Op::Memlet ? context.find(write.value.name()) : nullptr;
  const bool sums_pairs =
      source != nullptr && source->layout == Layout{} && write.wcr && write.wcr->op() == Op::Add;
  return sums_pairs ? ComplexLayout::Interleaved : ComplexLayout::Planar;
}

/// The loop's reductions, or nothing if it cannot run in vectors.
std::optional<std::vector<Reduction>> plan_vectors(const Loop& loop, const Context& context,
                                                   const Machine& machine) {
  const Varying varying(loop);
  std::vector<std::string> inner = declared_names(loop.body);
  inner.push_back(loop.index);
  std::ranges::sort(inner);

  bool is_possible = keeps_lanes_together(loop, varying, machine);
  std::vector<Reduction> reductions;
  for_each_write(loop.body, [&](const Write& write) {
    const Expr& target = write.target;
    is_possible = is_possible && !is_contended(write);
    if (std::ranges::binary_search(inner, target.name()) ||
        differs_in_every_lane(target, varying)) {
      return;
    }
    if (!write.wcr) {
      is_possible = is_possible && varying.in(target); // a scatter
    } else if (const auto identity = write.wcr->identity();
               !identity || mentions_any(target, inner) || !has_pure_indices(target)) {
      is_possible = false;
    } else if (std::ranges::count(reductions, target, &Reduction::target) == 0) {
      reductions.push_back({target, *write.wcr, *identity, accumulator_layout(write, context)});
    }
  });
  return is_possible ? std::optional(reductions) : std::nullopt;
}

/// Takes the prefetches from the start of an innermost loop's body.
Block take_hints(Block& body) {
  if (holds<Loop>(body)) {
    return {};
  }
  const auto rest = std::ranges::find_if_not(body.nodes, [](const Node& node) {
    const Write* write = sole_write(node);
    return write != nullptr && write->target.name() == prefetch_sink;
  });
  Block hints{{body.nodes.begin(), rest}};
  body.nodes.erase(body.nodes.begin(), rest);
  return hints;
}

class Miner {
public:
  Miner(Loop loop, const Location& where, const Context& context, const Machine& machine,
        Names& names)
      : loop_(std::move(loop)), where_(where), names_(&names), lane_(symbol(names.fresh("lane"))),
        vector_(symbol(names.fresh("vector"))), hints_(take_hints(loop_.body)) {
    const auto reductions =
        loop_.schedule.width > 1 ? plan_vectors(loop_, context, machine) : std::nullopt;
    width_ = reductions ? loop_.schedule.width : 1;
    reductions_ = reductions.value_or(std::vector<Reduction>{});
    trips_ = simplify(maximum(trip_count(loop_), 0));
    if (loop_.schedule.unroll != LoopSchedule::whole) {
      unroll_ = loop_.schedule.unroll;
    } else if (const auto trips = trips_.as_integer(); trips && width_ == loop_.schedule.width) {
      unroll_ = std::max<std::int64_t>(*trips / width_, 1);
    }
  }

  Block mine() {
    const std::int64_t span = width_ * unroll_;
    if (span == 1 && trips_.as_integer() != 1) {
      loop_.schedule = {.placement = loop_.schedule.placement};
      return block_of(loop_, where_);
    }
    for (Reduction& reduction : reductions_) {
      reduction.lanes = names_->fresh(reduction.target.name() + "_lanes");
    }
    const Expr left_over = mod(trips_, span);
    Block result = passes(0, floor_div(trips_, span), unroll_, width_);
    append(result, passes(trips_ - left_over, floor_div(left_over, width_), 1, width_));
    if (!reductions_.empty() && !result.nodes.empty()) {
      result = with_accumulators(result);
    }
    append(result, passes(trips_ - mod(trips_, width_), mod(trips_, width_), 1, 1));
    return result;
  }

private:
  Block lanes(std::int64_t width, Block body) const {
    Loop loop = counted_loop(lane_.name(), width, std::move(body));
    loop.schedule.width = static_cast<int>(width);
    return width == 1 ? unrolled(lane_, 1, std::move(loop.body))
                      : block_of(std::move(loop), where_);
  }

  Block unrolled(const Expr& index, std::int64_t count, Block body) const {
    Loop loop = counted_loop(index.name(), count, std::move(body));
    loop.schedule.unroll = LoopSchedule::whole;
    return block_of(std::move(loop), where_);
  }

  Expr accumulator(const Reduction& reduction, const Expr& first) const {
    return memlet(reduction.lanes, reduction.target.type(), {first + lane_});
  }

  /// `count` passes of `vectors` times `width` iterations each, after the first `done`.
  Block passes(const Expr& done, const Expr& count, std::int64_t vectors,
               std::int64_t width) const {
    const Expr pass = symbol(names_->fresh(loop_.index + (width < width_ ? "_rest" : "_pass")));
    const Expr passes = simplify(count);
    if (evident_maximum(passes) == 0) {
      return {};
    }
    // A name for where a remainder starts keeps its indices short.
    const Expr first = simplify(loop_.begin + done * loop_.step);
    const bool is_named = done.op() != Op::Constant;
    const Expr start = is_named ? symbol(names_->fresh(loop_.index + "_start")) : first;
    const Expr trip = (pass * vectors + vector_) * width + lane_;
    Block body = loop_.body;
    if (width > 1) {
      body = rewrite_writes(body, [&](Write& write) {
        const auto found = std::ranges::find(reductions_, write.target, &Reduction::target);
        write.target =
            found == reductions_.end() ? write.target : accumulator(*found, vector_ * width);
      });
    }
    body = substitute(body, {{loop_.index, start + trip * loop_.step}});
    body = unrolled(vector_, vectors, lanes(width, std::move(body)));
    if (vectors * width > 1) {
      append(body,
             substitute(hints_, {{loop_.index, start + pass * vectors * width * loop_.step}}));
    }
    body = passes.as_integer() == 1 ? unrolled(pass, 1, std::move(body))
                                    : block_of(counted_loop(pass.name(), passes, body), where_);
    return is_named ? block_of(Let{start.name(), first, body}, where_) : body;
  }

  Block with_accumulators(const Block& loops) const {
    const std::int64_t span =
        width_ * static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(unroll_));
    Block result;
    for (const Reduction& reduction : reductions_) {
      result.locals.push_back({.name = reduction.lanes,
                               .type = reduction.target.type(),
                               .shape = {span},
                               .storage = Storage::Register,
                               .layout = {.complex = reduction.layout}});
      const Tasklet start =
          assignment(accumulator(reduction, vector_ * width_), reduction.identity);
      append(result, unrolled(vector_, span / width_, lanes(width_, block_of(start, where_))));
    }
    append(result, loops);
    for (const Reduction& reduction : reductions_) {
      append(result, fold(reduction, span));
    }
    return block_of(If{le(width_, trips_), result}, where_);
  }

  /// Halves the accumulator until one lane is left, and updates the target with that.
  Block fold(const Reduction& reduction, std::int64_t span) const {
    Block result;
    for (std::int64_t half = span / 2; half > 0; half /= 2) {
      const std::int64_t width = half < width_ ? 1 : width_;
      const Write update{accumulator(reduction, vector_ * width),
                         accumulator(reduction, vector_ * width + half), reduction.wcr};
      append(result,
             unrolled(vector_, half / width, lanes(width, block_of(Tasklet{{update}}, where_))));
    }
    // If no update was reached, the target may lie outside its container.
    const Expr total = memlet(reduction.lanes, reduction.target.type(), {0});
    const Tasklet update{{Write{reduction.target, total, reduction.wcr}}};
    result.nodes.emplace_back(If{ne(total, reduction.identity), block_of(update, where_)}, where_);
    return result;
  }

  Loop loop_;
  Location where_;
  Names* names_;
  Expr lane_;
  Expr vector_;
  Block hints_; // for once in each pass
  Expr trips_;
  std::int64_t width_ = 1;
  std::int64_t unroll_ = 1;
  std::vector<Reduction> reductions_;
};

} // namespace

Block strip_mine(const Block& block, const Context& context, const Machine& machine, Names& names) {
  return rewrite_nodes(block, [&](const Node& node) {
    const auto* loop = node.as<Loop>();
    if (loop == nullptr || (loop->schedule.width == 1 && loop->schedule.unroll == 1)) {
      return std::vector{node};
    }
    return Miner(*loop, node.location(), context, machine, names).mine().nodes;
  });
}

} // namespace weir::codegen
