#include "transforms/auto/gpu/reduction.hpp"

#include "transforms/auto/gpu/placing.hpp"
#include "transforms/auto/gpu/tuning.hpp"
#include "transforms/loops/bounds.hpp"

#include <algorithm>
#include <ranges>

namespace weir::transforms::gpu {
namespace {

using Loops = std::vector<ir::Loop>;

/// The loops of a nest by their part in its reduction, each kind with the most contiguous last.
struct Axes {
  Loops kept{};
  Loops summed{};
  /// Of either kind, and too short to give threads to.
  Loops private_loops{};
};

/// The update that stays put in some loop, and has the most results. Any others are simpler.
std::optional<ir::Expr> main_target(const Leaf& leaf) {
  std::optional<ir::Expr> target;
  std::ptrdiff_t most = -1;
  for (const ir::Expr& updated : leaf.updated) {
    const std::ptrdiff_t followed = std::ranges::count_if(
        leaf.loops, [&](const ir::Loop& loop) { return ir::mentions(updated, loop.index); });
    if (followed < std::ssize(leaf.loops) && followed > most) {
      most = followed;
      target = updated;
    }
  }
  return target;
}

Axes axes_of(const Leaf& leaf, const ir::Expr& target) {
  Axes axes;
  for (const ir::Loop& loop : leaf.loops) {
    (ir::mentions(target, loop.index) ? axes.kept : axes.summed).push_back(loop);
  }
  const auto take_short = [&](Loops& loops) {
    std::ranges::copy_if(loops, std::back_inserter(axes.private_loops), is_short);
    std::erase_if(loops, is_short);
  };
  take_short(axes.summed);
  // A few results are best accumulated side by side, by threads that share out the sum.
  if (!axes.summed.empty() && iterations(axes.kept) <= 2 * tuning::short_loop) {
    take_short(axes.kept);
  }
  axes.kept = by_locality(leaf, axes.kept);
  axes.summed = by_locality(leaf, axes.summed);
  return axes;
}

/// Loops that run on the grid or on blocks, and the loops inside a thread that complete them.
struct Cut {
  Names outside{};
  Names inside{};
};

/// Gives each thread about `chunk` iterations of these loops, the last ones first.
Cut cut_sums(Planner& planner, const Loops& sums, std::int64_t chunk) {
  Cut cut;
  for (const ir::Loop& sum : std::views::reverse(sums)) {
    if (chunk <= 1) {
      cut.outside.insert(cut.outside.begin(), sum.index);
      continue;
    }
    cut.outside.insert(cut.outside.begin(), tile_if_longer(planner, sum, chunk));
    cut.inside.insert(cut.inside.begin(), sum.index);
    chunk /= std::max<std::int64_t>(length(sum), 1);
  }
  cut.outside = present(cut.outside);
  return cut;
}

/// A thread that makes a whole sum can store it, and then nothing need fill the result first.
void store_totals(Planner& planner, const ir::Expr& target, const std::string& at) {
  planner.attempt_all({{"LocalStorage", {target.name()}, {{"at", at}, {"storage", "register"}}},
                       {"FoldFill", {target.name()}}});
}

/// Every thread of the grid takes a share, and lowering combines their sums.
bool sum_everything(Planner& planner, const Leaf& leaf, const Axes& axes) {
  if (!arrange(planner, indices(axes.summed) + indices(axes.private_loops)) ||
      !place_on_grid(planner, indices(axes.summed))) {
    return false;
  }
  widen(planner, leaf, axes.summed.back());
  overlap_loads(planner, leaf, axes.summed.back().index, axes.summed.back());
  return true;
}

/// Each thread runs down a chunk of one column.
bool sum_columns(Planner& planner, const Leaf& leaf, const Axes& axes, const ir::Expr& target) {
  const std::int64_t wanted_threads = 16 * tuning::enough_blocks * tuning::block_threads;
  const bool has_many = known_trips(axes.kept.back()).has_value() &&
                        iterations(leaf.loops) / tuning::long_column_chunk >= wanted_threads;
  const Cut sums = cut_sums(planner, axes.summed,
                            has_many ? tuning::long_column_chunk : tuning::short_column_chunk);
  const Names grid = sums.outside + indices(axes.kept);
  if (!arrange(planner, grid + sums.inside + indices(axes.private_loops)) ||
      !place_on_grid(planner, grid)) {
    return false;
  }
  if (sums.outside.empty()) {
    store_totals(planner, target, grid.back());
  }
  if (is_rectangular(leaf.loops)) { // or a thread's columns would each have a loop of their own
    widen(planner, leaf, axes.kept.back());
  }
  if (!sums.inside.empty()) {
    overlap_loads(planner, leaf, sums.inside.back(), axes.kept.back());
  }
  return true;
}

/// A run of neighbouring threads shares a chunk of one row: a warp, fewer for short rows, or more
/// where there are few rows.
bool sum_rows(Planner& planner, const Leaf& leaf, const Axes& axes, const ir::Gpu& gpu) {
  const ir::Loop& row = axes.kept.back();
  const ir::Loop& along = axes.summed.back();
  const std::int64_t width = vector_lanes(leaf, along);
  const std::int64_t vectors = (length(along) - 1) / width + 1;
  const std::int64_t rows =
      power_of_two_for(length(row), tuning::block_threads / power_of_two_for(vectors, gpu.warp));
  const std::int64_t lanes = power_of_two_for(vectors, tuning::block_threads / rows);

  const std::string row_tiles = tile(planner, row.index, rows);
  const std::string chunks = tile_if_longer(planner, along, tuning::row_vectors * lanes * width);
  const std::int64_t passes = known_trips(along) ? (vectors - 1) / lanes + 1 : tuning::short_loop;
  const Cut others =
      cut_sums(planner, {axes.summed.begin(), axes.summed.end() - 1}, tuning::row_vectors / passes);
  const Names blocks = indices(std::span(axes.kept).first(axes.kept.size() - 1)) +
                       Names{row_tiles} + others.outside + present({chunks});
  const Names threads{row.index, along.index};
  if (row_tiles.empty() ||
      !arrange(planner, blocks + threads + others.inside + indices(axes.private_loops)) ||
      !place_on_blocks(planner, blocks) || !place_on_threads(planner, threads, {rows, lanes})) {
    return false;
  }
  if (width > 1) {
    planner.attempt({"Vectorize", {along.index}});
  }
  overlap_loads(planner, leaf, along.index, along);
  return true;
}

bool place(Planner& planner, const Leaf& leaf, const Axes& axes, const ir::Expr& target,
           const ir::Gpu& gpu) {
  if (axes.kept.empty()) {
    return !axes.summed.empty() && sum_everything(planner, leaf, axes);
  }
  const bool along_rows = !axes.summed.empty() &&
                          by_locality(leaf, {axes.summed.back(), axes.kept.back()}).back().index ==
                              axes.summed.back().index;
  return along_rows ? sum_rows(planner, leaf, axes, gpu) : sum_columns(planner, leaf, axes, target);
}

} // namespace

bool schedule_reduction(Planner& planner, const Leaf& leaf, const ir::Gpu& gpu) {
  const std::optional<ir::Expr> target = main_target(leaf);
  if (!target) {
    return false;
  }
  // The results are touched once in a whole sum, so only what is summed has a say in the order.
  Leaf summands = leaf;
  std::erase_if(summands.operands,
                [&](const Operand& operand) { return operand.memlet == *target; });
  const Axes axes = axes_of(summands, *target);
  if (!planner.try_out(place, summands, axes, *target, gpu)) {
    return false;
  }
  unroll_short(planner, axes.private_loops);
  return true;
}

} // namespace weir::transforms::gpu
