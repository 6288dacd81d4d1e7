#include "codegen/gpu/grid.hpp"

#include "codegen/gpu/placement.hpp"
#include "codegen/passes/settle_schedules.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/range.hpp"

#include <algorithm>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

/// Neither is negative, and a GPU divides such numbers with far fewer instructions.
Expr divided(Op op, const Expr& a, const Expr& b) {
  return cast(Type::Int64, apply(op, {cast(Type::UInt64, a), cast(Type::UInt64, b)}));
}

/// Whether the memlet's last indices are those of the loops, which span its last dimensions whole.
/// The first loop may cover a part of its dimension, at any offset.
bool walks_whole_rows(const Expr& memlet, const Container& container, std::span<const Loop> loops,
                      const Context& context) {
  const std::size_t rank = container.shape.size();
  const Layout& layout = container.layout;
  if (rank < loops.size() || layout != Layout{.complex = layout.complex} ||
      layout.complex == ComplexLayout::Blocked) {
    return false;
  }
  const std::size_t first = rank - loops.size();
  for (std::size_t i = 1; i < loops.size(); ++i) {
    if (memlet[first + i] != symbol(loops[i].index) || loops[i].begin != 0 ||
        !prove(context, eq(loops[i].end, container.shape[first + i]))) {
      return false;
    }
  }
  return stride_of(memlet[first], loops.front().index) == Expr(1);
}

/// The loops as one, whose index runs on past the end of a row into the next. Only lowering, which
/// knows where rows lie, may write such an index.
std::optional<Loop> as_one_row(std::span<const Loop> loops, const Context& context, Names& names) {
  if (std::ranges::any_of(loops, [](const Loop& loop) { return loop.step != 1; })) {
    return std::nullopt;
  }
  Loop row = loops.back();
  row.index = names.fresh("element");
  row.begin = 0;
  row.end = iteration_count(loops);
  const Loop& first = loops.front();
  const auto along_the_row = [&](const Expr& part) {
    const Container* container = part.op() == Op::Memlet ? context.find(part.name()) : nullptr;
    if (container == nullptr || !walks_whole_rows(part, *container, loops, context)) {
      return part;
    }
    std::vector<Expr> indices = part.operands();
    const std::span<Expr> walked = std::span(indices).last(loops.size());
    walked.front() = simplify(substitute(walked.front(), {{first.index, first.begin}}));
    std::ranges::fill(walked.subspan(1), 0);
    walked.back() = symbol(row.index);
    return part.with_operands(std::move(indices));
  };
  row.body =
      rewrite_expressions(row.body, [&](const Expr& e) { return rewrite(e, along_the_row); });
  const auto remains = [&](const Loop& loop) { return mentions(row.body, loop.index); };
  return std::ranges::any_of(loops, remains) ? std::nullopt : std::optional(row);
}

/// One loop over the iterations of the nest, or over the vectors of its innermost loop.
Loop flattened(std::vector<Loop> loops, const Location& where, Names& names) {
  Block body = loops.back().body;
  if (const int width = loops.back().schedule.width; width > 1) {
    Loop lanes = loops.back();
    Loop& vectors = loops.back();
    vectors.index = names.fresh(lanes.index + "_first");
    vectors.step *= width;
    lanes.begin = symbol(vectors.index);
    lanes.end = minimum(lanes.begin + vectors.step, lanes.end);
    lanes.schedule = {.placement = Placement::Sequential, .width = width};
    body = block_of(std::move(lanes), where);
  }
  const Expr item = symbol(names.fresh("item"));
  return counted_loop(item.name(), iteration_count(loops), in_iteration(item, loops, body, names));
}

} // namespace

Node as_blocks_of_threads(const Node& nest, const Context& context, Names& names) {
  std::vector<Loop> loops = group_of(nest);
  for (std::size_t first = 0; first + 1 < loops.size(); ++first) {
    if (std::optional<Loop> row = as_one_row(std::span(loops).subspan(first), context, names)) {
      loops.resize(first);
      loops.push_back(*std::move(row));
    }
  }
  const int passes = std::max(loops.back().schedule.unroll, 1);
  Loop threads = loops.size() == 1 ? loops.front() : flattened(loops, nest.location(), names);
  threads.schedule = {
      .placement = Placement::Thread, .width = threads.schedule.width, .threads = usual_threads};

  Loop blocks = threads;
  blocks.index = names.fresh(threads.index + "_tile");
  blocks.step *= std::int64_t{usual_threads} * threads.schedule.width * passes;
  blocks.schedule = {.placement = Placement::Block};
  threads.begin = symbol(blocks.index);
  threads.end = minimum(threads.begin + blocks.step, threads.end);
  blocks.body = block_of(std::move(threads), nest.location());
  return {std::move(blocks), nest.location()};
}

std::optional<Expr> most_trips(std::span<const Loop> loops) {
  return range_of(trip_count(loops.back()), loops.first(loops.size() - 1)).most;
}

Expr iteration_count(std::span<const Loop> loops) {
  Expr product = 1;
  for (std::size_t depth = 1; depth <= loops.size(); ++depth) {
    product = product * simplify(maximum(most_trips(loops.first(depth)).value(), 0));
  }
  return product;
}

double most_in_a_run(const Block& block, const std::function<double(const Node&)>& cost) {
  double sum = 0;
  for (const Node& node : block.nodes) {
    double runs = node.as<While>() != nullptr ? unbounded : 1;
    if (const auto* loop = node.as<Loop>()) {
      const std::optional<std::int64_t> trips = most_trips(*loop);
      runs = trips ? std::max(static_cast<double>(*trips), 0.0) : unbounded;
    }
    const std::vector<const Block*> inner = blocks(node);
    double each = inner.empty() ? cost(node) : 0;
    for (const Block* alternative : inner) {
      each = std::max(each, most_in_a_run(*alternative, cost));
    }
    sum += runs * each;
  }
  return std::min(sum, unbounded);
}

Block in_iteration(const Expr& number, std::span<const Loop> loops, Block body, Names& names) {
  const Loop& loop = loops.back();
  const Expr trips = most_trips(loops).value();
  if (trips != trip_count(loop)) {
    body = block_of(If{lt(symbol(loop.index), loop.end), body}, {});
  }
  const auto with_index = [&](const Expr& trip) {
    return block_of(Let{loop.index, simplify(loop.begin + trip * loop.step), body}, {});
  };
  if (loops.size() == 1) {
    return with_index(number);
  }
  const std::span<const Loop> others = loops.first(loops.size() - 1);
  if (trips == 1) {
    return in_iteration(number, others, with_index(0), names);
  }
  const Expr outer = symbol(names.fresh(others.back().index + "_number"));
  const Expr trip = symbol(names.fresh(loop.index + "_number"));
  body = in_iteration(outer, others, with_index(trip), names);
  body = block_of(Let{trip.name(), divided(Op::Mod, number, trips), body}, {});
  return block_of(Let{outer.name(), divided(Op::FloorDiv, number, trips), body}, {});
}

std::vector<Loop> group_of(const Node& nest) {
  std::vector<Loop> loops;
  std::ranges::transform(parallel_group(*nest.as<Loop>()), std::back_inserter(loops),
                         [](const Loop* loop) { return *loop; });
  return loops;
}

} // namespace weir::codegen::gpu
