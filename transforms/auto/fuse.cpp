#include "transforms/auto/fuse.hpp"

#include "transforms/auto/fusion/grouping.hpp"
#include "transforms/auto/fusion/isolation.hpp"
#include "transforms/auto/fusion/temporaries.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/steps/expand.hpp"

namespace weir::transforms {
namespace {

void make_maps(Planner& planner, const HandMade& hand_made) {
  const auto is_sequential = [](const ir::Loop& loop) { return !loop.is_map; };
  for (const Call& call : calls_on_loops(planner.program(), "LoopToMap", is_sequential)) {
    if (!hand_made.has(std::get<std::string>(call.arguments[0]))) {
      planner.attempt(call);
    }
  }
}

} // namespace

void fuse(Planner& planner) {
  const HandMade hand_made(planner.program());
  drop_dead_stores(planner, hand_made);
  remove_copies(planner, hand_made);
  sink_temporaries(planner, hand_made); // scratch space that is private carries no dependence
  make_maps(planner, hand_made);

  fuse_reductions(planner, hand_made);
  inline_temporaries(planner, hand_made);
  for (const Call& call : expand.candidates(planner.program())) {
    planner.attempt(call);
  }

  isolate_reductions(planner, hand_made);
  group_nests(planner, hand_made);
}

} // namespace weir::transforms
