#include "transforms/auto/nests/streaming.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

/// Enough independent sums to hide the latency of an addition.
constexpr std::int64_t accumulators = 4;
constexpr std::int64_t rows_together = 4;
constexpr std::int64_t long_row = 64;
/// A loop this short is better unrolled than vectorised.
constexpr std::int64_t few_trips = 3;
constexpr std::int64_t transposition_tile = 32;
/// Past this many operations, a body has enough to overlap without being unrolled.
constexpr std::size_t small_body = 48;

bool is_tiny(const ir::Loop& loop) {
  return length(loop) <= few_trips;
}

/// Lanes share their control flow, so the bounds of the loops inside must not depend on this one.
bool can_hold_lanes(const Leaf& leaf, std::size_t position) {
  const ir::Loop& loop = leaf.loops[position];
  return loop.is_map && !is_tiny(loop) &&
         std::none_of(leaf.loops.begin() + static_cast<std::ptrdiff_t>(position) + 1,
                      leaf.loops.end(), [&](const ir::Loop& inner) {
                        return ir::mentions(inner.begin, loop.index) ||
                               ir::mentions(inner.end, loop.index);
                      });
}

std::optional<std::size_t> best_vector_loop(const Leaf& leaf) {
  std::optional<std::size_t> best;
  for (std::size_t position = 0; position < leaf.loops.size(); ++position) {
    if (can_hold_lanes(leaf, position) && (!best || leaf.locality(leaf.loops[position].index) >=
                                                        leaf.locality(leaf.loops[*best].index))) {
      best = position;
    }
  }
  return best;
}

/// Moves the vector loop inside the others and, where there is a choice, a loop over distinct
/// results outside, so that threads need not share what they update.
void order_loops(Planner& planner, const Leaf& leaf, const std::string& vector) {
  std::vector<ir::Loop> loops(leaf.perfect_loops().begin(), leaf.perfect_loops().end());
  const auto depth = [&](const ir::Loop& loop) {
    if (loop.index == vector || is_tiny(loop)) {
      return loop.index == vector ? 2 : 3;
    }
    return loop.is_map && !leaf.reduces_over(loop.index) ? 0 : 1;
  };
  // A loop that is no map stays where it is, with the loops outside it, unless it is in the way.
  const auto first_map = std::ranges::find_if(loops, &ir::Loop::is_map);
  loops.erase(loops.begin(), first_map);
  if (std::ranges::is_sorted(loops, {}, depth)) {
    return;
  }
  std::multimap<int, std::string> order;
  for (const ir::Loop& loop : loops) {
    order.emplace(depth(loop), loop.index);
  }
  Call call{"MapInterchange"};
  for (const auto& [level, index] : order) {
    call.arguments.emplace_back(index);
  }
  planner.attempt(call);
}

/// Where the vector loop strides through an array that another loop walks along, tiles both.
void tile_transposition(Planner& planner, const Leaf& leaf, const ir::Loop& vector) {
  const auto is_long = [](const ir::Loop& loop) {
    return loop.is_map && length(loop) > 2 * transposition_tile;
  };
  for (const Operand& operand : leaf.operands) {
    for (const ir::Loop& other : leaf.perfect_loops()) {
      if (is_long(vector) && is_long(other) && operand.is_transposed(other.index, vector.index)) {
        planner.attempt({"MapTiling",
                         {},
                         {{other.index, transposition_tile}, {vector.index, transposition_tile}}});
        return;
      }
    }
  }
}

/// The map right around a vector loop, if it takes a matrix row by row to sum along the rows or
/// across them. Several rows at once then share the other operand, and keep memory busier.
std::optional<std::string> rows_of_sum(const ir::Cursor& vector) {
  const std::optional<ir::Cursor> parent = vector.parent();
  const ir::Loop* rows = parent ? parent->node().as<ir::Loop>() : nullptr;
  const ir::Loop& along = loop_at(vector);
  if (rows == nullptr || !rows->is_map || rows->schedule.width != 1 ||
      length(*rows) <= 2 * rows_together || length(along) < long_row ||
      depends_on(along, rows->index) || !loops_within(along.body).empty() ||
      std::ranges::any_of(rows->body.locals,
                          [](const auto& local) { return !local.shape.empty(); })) {
    return std::nullopt;
  }
  const Leaf leaf = leaf_at(vector.program(), along.index);
  const auto is_matrix = [&](const Operand& operand) {
    return operand.is_transposed(along.index, rows->index);
  };
  const bool sums = leaf.reduces_over(along.index) || leaf.reduces_over(rows->index);
  return sums && std::ranges::any_of(leaf.operands, is_matrix) ? std::optional(rows->index)
                                                               : std::nullopt;
}

/// Such a loop waits for its loads, not for its sums, and its rows are often short.
bool gathers(const Leaf& leaf, const std::string& loop) {
  const auto is_index_of = [&](const Operand& index, const Operand& array) {
    return index.varies_with(loop) && std::ranges::any_of(array.indices, [&](const ir::Expr& expr) {
             return ir::mentions(expr, index.memlet.name());
           });
  };
  return std::ranges::any_of(leaf.operands, [&](const Operand& index) {
    return std::ranges::any_of(leaf.operands, std::bind_front(is_index_of, index));
  });
}

/// Gives a small body enough independent work.
void unroll_sums(Planner& planner, const Leaf& leaf, const std::string& vector) {
  const std::optional<std::string> rows = rows_of_sum(require_loop(planner.program(), vector));
  if (rows && loop_at(require_loop(planner.program(), *rows)).schedule.unroll == 1) {
    planner.attempt({"Unroll", {*rows}, {{"by", rows_together}}});
  }
  if (leaf.reduces_over(vector) && (!rows || leaf.updated.size() == 1)) {
    planner.attempt({"Unroll", {vector}, {{"by", rows ? accumulators / 2 : accumulators}}});
  }
}

/// For a leaf among several tiny loops in one long sum, such as the x, y and z of the forces
/// between bodies. Each lane takes a sum of its own, so that all lanes read the same records.
void vectorise_around_sum(Planner& planner, const Leaf& leaf) {
  const ir::Program program = planner.program();
  const std::vector<ir::Cursor> around = loops_around(require_loop(program, leaf.loops[0].index));
  if (around.size() < 2 || is_scheduled(around[around.size() - 2].node())) {
    return;
  }
  const ir::Loop& sum = loop_at(around.back());
  const ir::Loop& results = loop_at(around[around.size() - 2]);
  const Leaf nest = leaf_at(program, sum.index);
  if (!can_hold_lanes({.loops = {results, sum}}, 0) || is_tiny(sum) ||
      !nest.reduces_over(sum.index) ||
      !std::ranges::all_of(loops_within(sum.body),
                           [](const ir::Loop* inner) { return is_tiny(*inner); })) {
    return;
  }
  Schedule calls{{"Vectorize", {results.index}}};
  for (const ir::Loop* inner : loops_within(sum.body)) {
    calls.push_back({"Unroll", {inner->index}});
  }
  planner.attempt_all(calls);
}

} // namespace

void follow_memory(Planner& planner, const Leaf& leaf) {
  if (const auto best = best_vector_loop(leaf); best && *best >= leaf.perfect_from) {
    order_loops(planner, leaf, leaf.loops[*best].index);
  }
}

void schedule_streaming(Planner& planner, const Leaf& leaf) {
  const std::optional<std::size_t> best = best_vector_loop(leaf);
  if (!best) {
    vectorise_around_sum(planner, leaf);
    return;
  }
  const ir::Loop& vector = leaf.loops[*best];
  if (*best >= leaf.perfect_from) {
    order_loops(planner, leaf, vector.index);
    tile_transposition(planner, leaf, vector);
  }
  // The compiler's own vectoriser is the better one for whole records, such as x, y and z.
  const bool walks_records = std::ranges::any_of(leaf.operands, [&](const Operand& operand) {
    return is_tiny(leaf.loops.back()) && operand.is_contiguous_in(leaf.loops.back().index) &&
           operand.varies_with(vector.index);
  });
  if (walks_records && !leaf.reduces_over(vector.index)) {
    return;
  }
  if (planner.attempt({"Vectorize", {vector.index}}) && leaf.body_size() <= small_body &&
      !gathers(leaf, vector.index)) {
    unroll_sums(planner, leaf, vector.index);
  }
}

} // namespace weir::transforms
