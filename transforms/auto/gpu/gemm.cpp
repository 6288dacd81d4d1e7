#include "transforms/auto/gpu/gemm.hpp"

#include "transforms/arguments.hpp"
#include "transforms/auto/gpu/placing.hpp"
#include "transforms/auto/gpu/tiles.hpp"
#include "transforms/auto/gpu/tuning.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::transforms::gpu {
namespace {

/// Such a map would lose its threads to the product.
bool is_inside_a_map(const Planner& planner, const std::string& outermost) {
  return std::ranges::any_of(loops_around(require_loop(planner.program(), outermost)),
                             [](const ir::Cursor& outer) { return loop_at(outer).is_map; });
}

class Scheduler {
public:
  Scheduler(Planner& planner, const Contraction& contraction, const Tiles& tiles)
      : planner_(&planner), nest_(&contraction), tiles_(tiles), i_(contraction.row.index),
        j_(contraction.column.index), k_(contraction.depth.index) {}

  bool schedule() {
    if (!arrange_blocks()) {
      return false;
    }
    // Staging comes before the threads' tiles, so that a buffer has one dimension for each side.
    std::vector<Names> over_results{{i_, j_}};
    for (const Operand& result : by_container(nest_->results)) {
      const std::string& container = result.memlet.name();
      const auto staged = stage(*planner_, {container, blocks_.back(), {i_, j_}, "register"});
      if (!staged) {
        return false;
      }
      over_results.insert(over_results.end(), staged->copies.begin(), staged->copies.end());
      planner_->attempt({"FoldFill", {container}});
    }
    for (const Operand& operand : by_container(nest_->left)) {
      share(operand, i_);
    }
    for (const Operand& operand : by_container(nest_->right)) {
      share(operand, j_);
    }
    if (!std::ranges::all_of(over_results, [&](const Names& nest) { return deal_out(nest); })) {
      return false;
    }
    planner_->attempt({"Unroll", {k_}});
    return true;
  }

private:
  bool arrange_blocks() {
    const std::string chunks = tiles_.depth_chunk ? tile(*planner_, k_, *tiles_.depth_chunk) : "";
    const Names tiles{tile(*planner_, i_, tiles_.rows.size()),
                      tile(*planner_, j_, tiles_.columns.size())};
    depth_tiles_ = tile(*planner_, k_, tiles_.depth);
    blocks_ = indices(nest_->batches) + present({chunks}) + tiles;
    const Names order = blocks_ + indices(nest_->outer_sums) + indices(nest_->inner_sums) +
                        Names{depth_tiles_, k_, i_, j_};
    return present(order) == order && arrange(*planner_, order) &&
           place_on_blocks(*planner_, blocks_) && !is_inside_a_map(*planner_, blocks_.front());
  }

  /// Passes an operand through shared memory, where its elements for one step of the sum are
  /// adjacent. One that cannot be staged is read where it lies.
  void share(const Operand& operand, const std::string& side) {
    const Names order = operand.varies_with(k_) ? Names{k_, side} : Names{side};
    const auto staged = stage(*planner_, {operand.memlet.name(), depth_tiles_, order, "shared"});
    if (!staged) {
      return;
    }
    Names copy = staged->copies.front();
    const bool is_transposed = operand.is_transposed(k_, side);
    if (is_transposed) {
      std::ranges::reverse(copy);
      arrange(*planner_, copy);
    }
    planner_->attempt({"Layout", {staged->buffer}, {{"pad", padding(operand)}}});
    if (is_transposed || operand.is_contiguous_in(side)) {
      planner_->attempt({"Vectorize", {copy.back()}});
    }
    planner_->attempt({"DoubleBuffer", {staged->buffer}});
  }

  /// Deals a nest over the block's rows and columns to its threads. All such nests are dealt alike,
  /// so each result stays with one thread.
  bool deal_out(const Names& nest) {
    const Side& rows = tiles_.rows;
    const Side& columns = tiles_.columns;
    const std::int64_t lanes = std::min(columns.threads, tuning::column_lanes);
    Names threads;
    std::vector<std::int64_t> counts;
    if (lanes < columns.threads) {
      threads.push_back(tile(*planner_, nest.back(), lanes * columns.per_thread));
      counts.push_back(columns.threads / lanes);
    }
    counts.insert(counts.end(), {rows.threads, lanes});
    Names runs;
    for (const auto& [loop, side] : {std::pair(nest.front(), rows), {nest.back(), columns}}) {
      threads.push_back(side.run > 1 ? tile(*planner_, loop, side.run) : loop);
      runs.push_back(side.run > 1 ? loop : "");
    }
    runs = present(runs);
    return present(threads) == threads && arrange(*planner_, threads + runs) &&
           place_on_threads(*planner_, threads, counts) &&
           std::ranges::all_of(
               runs, [&](const std::string& run) { return planner_->attempt({"Unroll", {run}}); });
  }

  Planner* planner_;
  const Contraction* nest_;
  Tiles tiles_;
  std::string i_;
  std::string j_;
  std::string k_;
  Names blocks_;
  std::string depth_tiles_;
};

} // namespace

bool schedule_gemm(Planner& planner, const Contraction& contraction, const ir::Gpu& gpu) {
  const std::optional<Tiles> tiles = choose_tiles(contraction, gpu);
  return tiles && Scheduler(planner, contraction, *tiles).schedule();
}

bool schedule_thread_per_result(Planner& planner, const Contraction& batch) {
  const Names grid = indices(batch.batches) + Names{batch.row.index, batch.column.index};
  const std::string& result = batch.results.front().memlet.name();
  if (!arrange(planner, grid + Names{batch.depth.index}) || !place_on_grid(planner, grid) ||
      is_inside_a_map(planner, grid.front()) ||
      !stage(planner, {.container = result, .at = grid.back(), .storage = "register"})) {
    return false;
  }
  planner.attempt({"FoldFill", {result}});
  planner.attempt({"Unroll", {batch.depth.index}, {{"by", tuning::wide_loads}}});
  return true;
}

} // namespace weir::transforms::gpu
