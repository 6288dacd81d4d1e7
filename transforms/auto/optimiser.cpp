#include "transforms/auto/optimiser.hpp"

#include "transforms/auto/fuse.hpp"
#include "transforms/auto/nests/gemm.hpp"
#include "transforms/auto/nests/streaming.hpp"

namespace weir::transforms {

Scheduled optimise(const ir::Program& program, const ir::Machine& machine) {
  Planner planner(program);
  fuse(planner);

  // Contractions come first, since they add and remove other nests.
  for (const std::string& loop : unscheduled_leaves(planner.program())) {
    if (ir::find_loop(planner.program(), loop)) {
      schedule_contraction(planner, loop, machine);
    }
  }
  for (const std::string& loop : unscheduled_leaves(planner.program())) {
    schedule_streaming(planner, leaf_at(planner.program(), loop));
  }
  return planner.result();
}

} // namespace weir::transforms
