#include "transforms/auto/fuse.hpp"

#include "transforms/auto/fusion/grouping.hpp"
#include "transforms/auto/fusion/isolation.hpp"
#include "transforms/auto/fusion/stencil_chains.hpp"
#include "transforms/auto/fusion/temporaries.hpp"
#include "transforms/auto/fusion/triangles.hpp"
#include "transforms/auto/nests/contraction.hpp"
#include "transforms/auto/nests/streaming.hpp"
#include "transforms/fourier/deriving.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/steps/dft.hpp"
#include "transforms/steps/expand.hpp"

#include <algorithm>
#include <ranges>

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

std::vector<std::string> dft_targets(const ir::Program& program) {
  std::vector<std::string> targets;
  std::ranges::transform(fourier::dft_nodes(program), std::back_inserter(targets),
                         fourier::target_of);
  return targets;
}

/// The last comes first, so that the ones before it can write where it does.
void derive_transforms(Planner& planner, HandMade& hand_made, const ir::Machine& machine) {
  const std::vector<std::string> targets = dft_targets(planner.program());
  for (const std::string& target : std::views::reverse(targets)) {
    const std::optional<Call> call = estimated_dft(planner.program(), target, machine);
    if (call && !planner.attempt(*call)) {
      break; // the program has grown too long, which the driver will report
    }
  }
  if (!targets.empty()) {
    hand_made.add_scheduled_maps(planner.program());
  }
}

/// A transform whose length is still open waits for the driver.
void expand_other_libraries(Planner& planner) {
  const std::vector<std::string> waiting = dft_targets(planner.program());
  for (const Call& call : expand.candidates(planner.program())) {
    if (std::ranges::count(waiting, std::get<std::string>(call.arguments[0])) == 0) {
      planner.attempt(call);
    }
  }
}

/// A sum down columns that runs row by row can share its pass over the matrix with other work.
void turn_column_sums(Planner& planner) {
  for (const std::string& loop : unscheduled_leaves(planner.program())) {
    if (const Leaf leaf = leaf_at(planner.program(), loop);
        leaf.reduces_over(loop) && !find_contraction(leaf)) {
      follow_memory(planner, leaf);
    }
  }
}

} // namespace

void fuse(Planner& planner, const ir::Machine& machine) {
  HandMade hand_made(planner.program());
  drop_dead_stores(planner, hand_made);
  remove_copies(planner, hand_made);
  sink_temporaries(planner, hand_made); // scratch space that is private carries no dependence
  make_maps(planner, hand_made);

  fuse_reductions(planner, hand_made);
  inline_temporaries(planner, hand_made);
  derive_transforms(planner, hand_made, machine);
  expand_other_libraries(planner);

  if (!machine.gpu) {
    halve_symmetric_products(planner, hand_made);
    hoist_products(planner, hand_made);
    tile_stencil_chains(planner, hand_made);
  }
  isolate_reductions(planner, hand_made);
  if (!machine.gpu) {
    turn_column_sums(planner);
  }
  group_nests(planner, hand_made);
}

} // namespace weir::transforms
