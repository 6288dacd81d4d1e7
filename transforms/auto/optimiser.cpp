#include "transforms/auto/optimiser.hpp"

#include "ir/traverse.hpp"
#include "transforms/auto/fuse.hpp"
#include "transforms/auto/gpu/gemm.hpp"
#include "transforms/auto/gpu/kernels.hpp"
#include "transforms/auto/gpu/tuning.hpp"
#include "transforms/auto/nests/batch_shapes.hpp"
#include "transforms/auto/nests/batched_gemm.hpp"
#include "transforms/auto/nests/gemm.hpp"
#include "transforms/auto/nests/moves.hpp"
#include "transforms/auto/nests/small_batch.hpp"
#include "transforms/auto/nests/streaming.hpp"
#include "transforms/auto/nests/time_loops.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

bool schedule_in_blocks(Planner& planner, const std::string& innermost,
                        const ir::Machine& machine) {
  const std::optional<Contraction> found = find_contraction(leaf_at(planner.program(), innermost));
  if (!found || found->left.empty() || found->right.empty()) {
    return false;
  }
  return machine.gpu ? gpu::schedule_gemm(planner, *found, *machine.gpu)
                     : schedule_gemm(planner, *found, machine);
}

/// Where only a call tells whether the products are small, the nest gets a version for each case.
bool schedule_as_small(Planner& planner, const std::string& innermost, const ir::Machine& machine) {
  const Leaf leaf = leaf_at(planner.program(), innermost);
  const std::optional<Contraction> batch = find_small_batch(leaf, longest_small_side);
  if (!batch || open_sides(*batch).empty()) {
    return batch && !machine.gpu && schedule_batched_gemm(planner, *batch, machine);
  }
  const std::int64_t most =
      machine.gpu ? gpu::tuning::least_product_side : longest_open_side(*batch, machine);
  const std::optional<std::string> large = specialize_small(planner, *batch, leaf, most);
  // The small version comes first, since FoldFill takes the first fill that it finds.
  return large &&
         (machine.gpu ? gpu::schedule_thread_per_result(planner, *batch)
                      : schedule_batched_gemm(planner, *batch, machine)) &&
         schedule_in_blocks(planner, *large, machine);
}

bool schedule_contraction(Planner& planner, const std::string& innermost,
                          const ir::Machine& machine) {
  const std::optional<Contraction> found = find_contraction(leaf_at(planner.program(), innermost));
  if (!found) {
    return false;
  }
  // Whatever is done to one operand alone, such as scaling it, should be done once.
  planner.attempt({"Precompute", {found->column.index}});
  planner.attempt({"Precompute", {found->row.index}});
  return planner.try_out(schedule_as_small, innermost, machine) ||
         schedule_in_blocks(planner, innermost, machine);
}

/// The innermost loops that were unscheduled before the contractions' steps, or are new, and that
/// those steps have left so. A product's neighbours in a time loop are among them.
Names leaves_left(const ir::Program& before, const ir::Program& after) {
  const Names open = unscheduled_leaves(before);
  Names leaves;
  for (const ir::Loop* loop : loops_within(after.body)) {
    const auto is_plain = [](const ir::Loop& own) { return own.schedule == ir::LoopSchedule{}; };
    if (loops_within(loop->body).empty() &&
        (std::ranges::count(open, loop->index) != 0 || !ir::declares(before, loop->index)) &&
        std::ranges::all_of(leaf_at(after, loop->index).loops, is_plain)) {
      leaves.push_back(loop->index);
    }
  }
  return leaves;
}

} // namespace

Scheduled optimise(const ir::Program& program, const ir::Machine& machine) {
  Planner planner(program);
  fuse(planner, machine);

  // Contractions come first, since they add and remove other nests.
  const ir::Program fused = planner.program();
  for (const std::string& loop : unscheduled_leaves(fused)) {
    if (ir::find_loop(planner.program(), loop)) {
      planner.try_out(schedule_contraction, loop, machine);
    }
  }
  if (machine.gpu) {
    gpu::schedule_kernels(planner, *machine.gpu);
    return planner.result();
  }
  for (const std::string& loop : leaves_left(fused, planner.program())) {
    planner.try_out(run_tiles_to_the_end, leaf_at(planner.program(), loop));
    schedule_streaming(planner, leaf_at(planner.program(), loop));
  }
  tile_time_loops(planner, program, machine);
  return planner.result();
}

} // namespace weir::transforms
