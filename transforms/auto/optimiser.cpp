#include "transforms/auto/optimiser.hpp"

#include "transforms/auto/fuse.hpp"
#include "transforms/auto/gpu/gemm.hpp"
#include "transforms/auto/gpu/kernels.hpp"
#include "transforms/auto/nests/gemm.hpp"
#include "transforms/auto/nests/streaming.hpp"
#include "transforms/auto/nests/time_loops.hpp"

namespace weir::transforms {
namespace {

bool schedule_contraction(Planner& planner, const std::string& innermost,
                          const ir::Machine& machine) {
  const std::optional<Contraction> found = find_contraction(leaf_at(planner.program(), innermost));
  if (!found) {
    return false;
  }
  // Whatever is done to one operand alone, such as scaling it, should be done once.
  planner.attempt({"Precompute", {found->column.index}});
  planner.attempt({"Precompute", {found->row.index}});
  const std::optional<Contraction> lean = find_contraction(leaf_at(planner.program(), innermost));
  if (!lean || lean->left.empty() || lean->right.empty()) {
    return false;
  }
  return machine.gpu ? gpu::schedule_gemm(planner, *lean, *machine.gpu)
                     : schedule_gemm(planner, *lean, machine);
}

} // namespace

Scheduled optimise(const ir::Program& program, const ir::Machine& machine) {
  Planner planner(program);
  fuse(planner, machine);

  // Contractions come first, since they add and remove other nests.
  for (const std::string& loop : unscheduled_leaves(planner.program())) {
    if (ir::find_loop(planner.program(), loop)) {
      planner.try_out(schedule_contraction, loop, machine);
    }
  }
  if (machine.gpu) {
    gpu::schedule_kernels(planner, *machine.gpu);
    return planner.result();
  }
  for (const std::string& loop : unscheduled_leaves(planner.program())) {
    planner.try_out(run_tiles_to_the_end, leaf_at(planner.program(), loop));
    schedule_streaming(planner, leaf_at(planner.program(), loop));
  }
  tile_time_loops(planner, program, machine);
  return planner.result();
}

} // namespace weir::transforms
