#include "transforms/steps/parallelize.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/independence.hpp"
#include "transforms/loops/nest.hpp"

namespace weir::transforms {
namespace {

ir::Program run(const ir::Program& program, const Call& call) {
  const Arguments arguments(call, {"*loops", "on"});
  const std::vector<std::string> names = arguments.names("loops");
  if (arguments.has("on")) {
    arguments.choice("on", {"block", "thread"});
    refuse("on={} needs a GPU target", arguments.name("on"));
  }
  const ir::Program mapped = with_maps(program, names);
  const std::vector<ir::Cursor> loops = require_directly_nested(mapped, names);
  std::map<std::string, ir::Placement> placements;
  for (const ir::Loop* other : relatives(loops.front())) {
    placements[other->index] = ir::Placement::Sequential;
  }
  for (const ir::Cursor& loop : loops) {
    placements[loop_at(loop).index] = ir::Placement::Parallel;
  }
  return edit_nest(loops.front(), [&](ir::Loop& loop) {
    if (const auto found = placements.find(loop.index); found != placements.end()) {
      loop.schedule.placement = found->second;
    }
  });
}

Schedule candidates(const ir::Program& program) {
  Schedule calls = calls_on_loops(program, "Parallelize", [](const ir::Loop& loop) {
    return loop.schedule.placement != ir::Placement::Parallel;
  });
  for (const ir::Cursor& cursor : all_loops(program)) {
    const ir::Loop* inner = ir::sole_loop(loop_at(cursor).body);
    if (inner != nullptr && inner->schedule.placement != ir::Placement::Parallel) {
      calls.push_back({"Parallelize", {loop_at(cursor).index, inner->index}});
    }
  }
  return calls;
}

} // namespace

const Step parallelize{"Parallelize", "Parallelize(LOOP, ...)",
                       "Shares these loops among threads, and no others of their nest.", run,
                       candidates};

} // namespace weir::transforms
