#include "transforms/auto/gpu/placing.hpp"

#include "ir/simplify.hpp"
#include "transforms/auto/gpu/tuning.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/faults.hpp"

#include <algorithm>
#include <bit>

namespace weir::transforms::gpu {
namespace {

/// Whether the operand's elements for `lanes` iterations may be one aligned vector.
bool fills_vectors(const Operand& operand, const ir::Loop& loop, std::int64_t lanes) {
  if (!operand.is_contiguous_in(loop.index) ||
      operand.indices.size() != operand.memlet.operands().size()) {
    return false;
  }
  const ir::Expr& index = operand.indices.back();
  const ir::Expr first = ir::substitute(index, {{loop.index, loop.begin}});
  const bool rows_are_aligned =
      operand.indices.size() == 1 || operand.row_length.value_or(0) % lanes == 0;
  return ir::stride_of(index, loop.index) == ir::Expr(1) && rows_are_aligned &&
         ir::linear(first).offset % lanes == 0;
}

/// Whether it is written at an index from data, with no check that would part the loads.
bool is_bin(const Operand& operand) {
  return operand.is_written && !may_fault(operand.memlet) &&
         !std::ranges::all_of(operand.indices, &ir::Expr::is_pure);
}

bool is_straight(const ir::Block& body) {
  return std::ranges::all_of(
      body.nodes, [](const ir::Node& node) { return node.as<ir::Tasklet>() != nullptr; });
}

} // namespace

bool place_on_grid(Planner& planner, const Names& loops) {
  return planner.attempt(call_on("Parallelize", loops));
}

bool place_on_blocks(Planner& planner, const Names& loops) {
  Call call = call_on("Parallelize", loops);
  call.keywords = {{"on", "block"}};
  return planner.attempt(call);
}

bool place_on_threads(Planner& planner, const Names& loops,
                      const std::vector<std::int64_t>& threads) {
  Call call = call_on("Parallelize", loops);
  const Value counts = threads.size() == 1
                           ? Value(threads.front())
                           : Value(std::vector<Atom>(threads.begin(), threads.end()));
  call.keywords = {{"on", "thread"}, {"threads", counts}};
  return planner.attempt(call);
}

bool is_short(const ir::Loop& loop) {
  return length(loop) <= tuning::short_loop;
}

void unroll_short(Planner& planner, std::span<const ir::Loop> loops) {
  constexpr std::int64_t most_copies = tuning::short_loop * tuning::short_loop;
  for (std::size_t count = 1; count <= loops.size(); ++count) {
    const std::span<const ir::Loop> inner = loops.last(count);
    if (!is_short(inner.front()) || iterations(inner) > most_copies) {
      return;
    }
    planner.attempt({"Unroll", {inner.front().index}});
  }
}

std::int64_t iterations(std::span<const ir::Loop> loops) {
  constexpr std::int64_t huge = std::int64_t{1} << 31; // its square does not overflow
  std::int64_t count = 1;
  for (const ir::Loop& loop : loops) {
    count = std::min(count * std::clamp<std::int64_t>(length(loop), 1, huge), huge);
  }
  return count;
}

std::int64_t power_of_two_for(std::int64_t count, std::int64_t most) {
  const auto wanted = static_cast<std::uint64_t>(std::clamp<std::int64_t>(count, 1, most));
  return std::min(static_cast<std::int64_t>(std::bit_ceil(wanted)), most);
}

std::vector<ir::Loop> by_locality(const Leaf& leaf, std::vector<ir::Loop> loops) {
  const auto best =
      std::ranges::max_element(loops.rbegin(), loops.rend(), {}, [&](const ir::Loop& loop) {
        return std::pair(leaf.walks_along(loop.index), leaf.locality(loop.index));
      });
  if (best != loops.rend()) {
    std::rotate(loops.rbegin(), best, best + 1);
  }
  return loops;
}

std::int64_t vector_lanes(const Leaf& leaf, const ir::Loop& loop) {
  std::vector<Operand> moving = leaf.operands;
  std::erase_if(moving, [&](const Operand& operand) {
    return !operand.varies_with(loop.index) || is_bin(operand);
  });
  if (moving.empty() || loop.step != 1 || !is_straight(leaf.body()) ||
      leaf.body_size() > tuning::light_body) {
    return 1;
  }
  const std::int64_t lanes = ir::Gpu::vector_bytes / widest_element(moving);
  const auto fits = [&](const Operand& operand) { return fills_vectors(operand, loop, lanes); };
  return length(loop) >= lanes && std::ranges::all_of(moving, fits) ? lanes : 1;
}

bool lacks_width(const Leaf& leaf, const ir::Loop& loop) {
  return vector_lanes(leaf, loop) * widest_element(leaf.operands) < ir::Gpu::vector_bytes;
}

void widen(Planner& planner, const Leaf& leaf, const ir::Loop& loop) {
  if (vector_lanes(leaf, loop) > 1 && iterations(leaf.loops) >= tuning::least_vectorised) {
    planner.attempt({"Vectorize", {loop.index}});
  }
}

bool is_bound_by_memory(const Leaf& leaf, std::int64_t per_thread) {
  return leaf.body_size() <= tuning::light_body && loops_within(leaf.body()).empty() &&
         iterations(leaf.loops) >= per_thread * tuning::least_vectorised;
}

void overlap_loads(Planner& planner, const Leaf& leaf, const std::string& loop,
                   const ir::Loop& contiguous) {
  const std::int64_t loads =
      lacks_width(leaf, contiguous) ? tuning::narrow_loads : tuning::wide_loads;
  if (is_bound_by_memory(leaf, loads)) {
    planner.attempt({"Unroll", {loop}, {{"by", loads}}});
  }
}

} // namespace weir::transforms::gpu
