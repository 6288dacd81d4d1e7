#include "transforms/auto/gpu/kernels.hpp"

#include "ir/dft.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/auto/fusion/isolation.hpp"
#include "transforms/auto/gpu/placing.hpp"
#include "transforms/auto/gpu/pointwise.hpp"
#include "transforms/auto/gpu/ragged.hpp"
#include "transforms/auto/gpu/reduction.hpp"
#include "transforms/auto/gpu/tuning.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::transforms::gpu {
namespace {

using Loops = std::vector<ir::Loop>;

Loops perfect_loops(const ir::Loop& outermost) {
  Loops loops;
  for (const ir::Loop* loop : ir::perfect_nest(outermost)) {
    loops.push_back(*loop);
  }
  return loops;
}

/// A map and the maps that are nested directly in it.
Loops perfect_maps(const ir::Loop& outermost) {
  Loops loops = perfect_loops(outermost);
  loops.erase(std::ranges::find(loops, false, &ir::Loop::is_map), loops.end());
  return loops;
}

/// The nests of maps in a block that lie in no other map of it.
std::vector<Loops> map_nests(const ir::Block& block) {
  std::vector<Loops> nests;
  for (const ir::Node& node : block.nodes) {
    if (ir::is_dft(node)) {
      continue;
    }
    if (const auto* loop = node.as<ir::Loop>(); loop != nullptr && loop->is_map) {
      nests.push_back(perfect_maps(*loop));
      continue;
    }
    for (const ir::Block* inner : ir::blocks(node)) {
      std::ranges::move(map_nests(*inner), std::back_inserter(nests));
    }
  }
  return nests;
}

/// The nest's loops, with all that their body touches.
Leaf leaf_of(const ir::Program& program, const Loops& nest) {
  Leaf leaf = leaf_at(program, nest.back().index);
  leaf.loops = nest;
  leaf.perfect_from = 0;
  return leaf;
}

/// Where loops that are not maps lie around maps, moves them inside, so that one thread runs their
/// iterations with no launch or barrier in between.
bool sink_sequential_loops(Planner& planner, const Loops& nest) {
  Loops maps;
  Loops sequential;
  std::ranges::partition_copy(nest, std::back_inserter(maps), std::back_inserter(sequential),
                              &ir::Loop::is_map);
  const auto is_still_a_map = [&](const ir::Loop& loop) {
    return loop_at(require_loop(planner.program(), loop.index)).is_map;
  };
  return arrange(planner, indices(maps) + indices(sequential)) &&
         std::ranges::all_of(maps, is_still_a_map);
}

void sink_sequential_loops(Planner& planner) {
  for (const std::string& innermost : unscheduled_leaves(planner.program())) {
    const Leaf leaf = leaf_at(planner.program(), innermost);
    const Loops nest(leaf.perfect_loops().begin(), leaf.perfect_loops().end());
    planner.try_out([&](Planner& trial) { return sink_sequential_loops(trial, nest); });
  }
}

/// Maps around work for single blocks, such as transforms of one line, would launch it once for
/// each of their iterations. They take the blocks instead.
void gather_single_blocks(Planner& planner) {
  const auto is_unplaced = [](const ir::Loop& loop) { return loop.schedule == ir::LoopSchedule{}; };
  for (const Loops& nest : map_nests(planner.program().body)) {
    std::vector<const ir::Loop*> grids = loops_within(nest.back().body);
    std::erase_if(grids, [](const ir::Loop* loop) {
      return loop->schedule.placement != ir::Placement::Block;
    });
    if (!grids.empty() && std::ranges::all_of(nest, is_unplaced) &&
        std::ranges::all_of(grids, [](const ir::Loop* loop) { return length(*loop) == 1; })) {
      place_on_blocks(planner, indices(nest));
    }
  }
}

/// Schedules the outermost maps of a program, one at a time.
class Kernels {
public:
  Kernels(Planner& planner, const ir::Gpu& gpu) : planner_(&planner), gpu_(&gpu) {}

  void schedule_all() {
    // Scheduling one nest may split it, or hand its threads to the nests inside it.
    while (const std::optional<Loops> nest = next_nest(program().body)) {
      schedule(*nest);
    }
  }

private:
  const ir::Program& program() const { return planner_->program(); }

  std::optional<Loops> next_nest(const ir::Block& block) const {
    for (Loops& nest : map_nests(block)) {
      const std::string& outermost = nest.front().index;
      if (on_host_.contains(outermost)) {
        if (auto inner = next_nest(nest.back().body)) {
          return inner;
        }
      } else if (!done_.contains(outermost) && !has_schedule(require_loop(program(), outermost))) {
        return std::move(nest);
      }
    }
    return std::nullopt;
  }

  /// Whether a schedule has decided how this loop, or one in it, runs.
  static bool has_schedule(const ir::Cursor& loop) {
    return ir::any_node({{loop.node()}}, is_scheduled);
  }

  void schedule(const Loops& nest) {
    if (nest.size() == 1 && planner_->try_out(share_ragged_rows, nest.front())) {
      return;
    }
    std::vector<Loops> inner = map_nests(nest.back().body);
    std::erase_if(inner,
                  [](const Loops& maps) { return iterations(maps) <= 2 * tuning::short_loop; });
    const bool is_narrow = iterations(nest) < tuning::enough_blocks;
    if (!inner.empty() && split(nest, inner, is_narrow)) {
      return;
    }
    done_.insert(nest.front().index);
    if (inner.empty()) {
      schedule_flat(nest);
    } else if (is_narrow && has_a_grid_of_work(inner)) {
      on_host_.insert(nest.front().index);
    } else if (inner_loops_follow_memory(nest, inner)) {
      give_blocks(nest, inner);
      recompute_rows(nest, inner);
    } else {
      give_threads(nest);
    }
  }

  static bool has_a_grid_of_work(const std::vector<Loops>& nests) {
    return std::ranges::any_of(nests, [](const Loops& nest) {
      return iterations(nest) > tuning::enough_blocks * tuning::block_threads;
    });
  }

  /// A perfect nest has more ways to fill the device. Only several passes over one row, as in a
  /// softmax, gain from staying together.
  bool split(const Loops& nest, const std::vector<Loops>& inner, bool is_narrow) {
    const std::string& outermost = nest.front().index;
    if (!split_.insert(outermost).second) {
      return false;
    }
    const auto reduces = [&](const Loops& maps) {
      return std::ranges::any_of(maps, [leaf = leaf_of(program(), maps)](const ir::Loop& loop) {
        return leaf.reduces_over(loop.index);
      });
    };
    const std::size_t before = planner_->result().schedule.size();
    if (inner.size() == 1 && reduces(inner.front())) {
      isolate_reduction(*planner_, inner.front().back().index);
    } else if ((is_narrow || std::ranges::none_of(inner, reduces)) &&
               std::ranges::all_of(nest.back().body.locals, is_scalar)) {
      planner_->attempt({"MapFission", {outermost}});
    }
    return planner_->result().schedule.size() > before;
  }

  static bool is_scalar(const ir::Container& local) { return local.shape.empty(); }

  void schedule_flat(const Loops& nest) {
    const Leaf leaf = leaf_of(program(), nest);
    const std::vector<const ir::Loop*> inner = loops_within(leaf.body());
    if (std::ranges::all_of(inner, [](const ir::Loop* loop) { return is_short(*loop); }) &&
        schedule_reduction(*planner_, leaf, *gpu_)) {
      unroll_inner_maps(nest);
    } else if (inner.empty()) {
      schedule_pointwise(*planner_, leaf, *gpu_);
    } else {
      give_threads(nest);
    }
  }

  /// Whether neighbouring threads do better in the inner maps than in the outer ones.
  bool inner_loops_follow_memory(const Loops& nest, const std::vector<Loops>& inner) const {
    const ir::Loop outer = by_locality(leaf_of(program(), nest), nest).back();
    return std::ranges::any_of(inner, [&](const Loops& maps) {
      const Leaf leaf = leaf_of(program(), maps);
      return by_locality(leaf, {by_locality(leaf, maps).back(), outer}).back().index != outer.index;
    });
  }

  /// A thread for each iteration.
  void give_threads(const Loops& nest) {
    const Loops order = by_locality(leaf_of(program(), nest), nest);
    place_on_grid(*planner_, indices(arrange(*planner_, indices(order)) ? order : nest));
    unroll_inner_maps(nest);
  }

  void unroll_inner_maps(const Loops& nest) {
    for (const Loops& maps : map_nests(nest.back().body)) {
      if (loops_within(maps.back().body).empty()) {
        unroll_short(*planner_, maps);
      }
    }
  }

  /// A block for each iteration, whose threads share each inner nest.
  void give_blocks(const Loops& nest, const std::vector<Loops>& inner) {
    place_on_blocks(*planner_, indices(nest));

    Loops shared_out;
    std::vector<std::int64_t> widths;
    std::int64_t threads = gpu_->warp;
    for (const Loops& maps : inner) {
      const Leaf leaf = leaf_of(program(), maps);
      const ir::Loop& loop = shared_out.emplace_back(by_locality(leaf, maps).back());
      widths.push_back(vector_lanes(leaf, loop));
      const std::int64_t vectors = (length(loop) - 1) / widths.back() + 1;
      threads = std::max(threads, power_of_two_for(vectors, tuning::iteration_threads));
    }
    for (std::size_t which = 0; which < inner.size(); ++which) {
      if (place_on_threads(*planner_, {shared_out[which].index}, {threads}) && widths[which] > 1) {
        planner_->attempt({"Vectorize", {shared_out[which].index}});
      }
    }
  }

  /// A temporary row of unknown length would go to global memory and back, which takes longer than
  /// computing it again in each pass.
  void recompute_rows(const Loops& nest, const std::vector<Loops>& inner) {
    const auto is_light_pass = [&](const Loops& maps) {
      const Leaf leaf = leaf_of(program(), maps);
      return maps.size() == 1 && loops_within(leaf.body()).empty() &&
             leaf.body_size() <= tuning::light_body;
    };
    if (!std::ranges::all_of(inner, is_light_pass)) {
      return;
    }
    for (const ir::Container& local : nest.back().body.locals) {
      if (local.shape.size() == 1 && !local.shape.front().as_integer()) {
        planner_->attempt({"Inline", {local.name}});
      }
    }
  }

  Planner* planner_;
  const ir::Gpu* gpu_;
  /// The outermost loops of the nests that were tried, that were split, and that only launch
  /// others.
  std::set<std::string> done_;
  std::set<std::string> split_;
  std::set<std::string> on_host_;
};

} // namespace

void schedule_kernels(Planner& planner, const ir::Gpu& gpu) {
  gather_single_blocks(planner);
  sink_sequential_loops(planner);
  Kernels(planner, gpu).schedule_all();
}

} // namespace weir::transforms::gpu
