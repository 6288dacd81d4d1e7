#include "transforms/auto/optimiser.hpp"

#include "transforms/auto/fuse.hpp"
#include "transforms/auto/nests/gemm.hpp"
#include "transforms/auto/nests/streaming.hpp"

namespace weir::transforms {

Scheduled optimise(const ir::Program& program, const ir::Machine& machine) {
  Planner planner(program);
  fuse(planner);

  // Contractions come first, since they take in the nests that fill their results.
  std::vector<std::string> others;
  for (const std::string& loop : unscheduled_leaves(planner.program())) {
    const auto contraction = ir::find_loop(planner.program(), loop)
                                 ? find_contraction(leaf_at(planner.program(), loop))
                                 : std::nullopt;
    if (!contraction || !schedule_contraction(planner, *contraction, machine)) {
      others.push_back(loop);
    }
  }
  for (const std::string& loop : others) {
    if (ir::find_loop(planner.program(), loop)) {
      schedule_streaming(planner, leaf_at(planner.program(), loop));
    }
  }
  return planner.result();
}

} // namespace weir::transforms
