#include "transforms/steps/map_collapse.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/independence.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

ir::Program run(const ir::Program& program, const Call& call) {
  const std::vector<std::string> names = Arguments(call, {"*loops"}).names("loops");
  if (names.size() < 2) {
    refuse("it needs at least two loops");
  }
  const ir::Program mapped = with_maps(program, names);
  const std::vector<ir::Cursor> loops = require_directly_nested(mapped, names);
  return edit_nest(loops.front(), [&](ir::Loop& loop) {
    if (std::ranges::find(names, loop.index) != names.end()) {
      loop.joined = loop.joined || loop.index != loop_at(loops.front()).index;
    }
  });
}

Schedule candidates(const ir::Program& program) {
  Schedule calls;
  for (const ir::Cursor& cursor : all_loops(program)) {
    const ir::Loop* inner = ir::sole_loop(loop_at(cursor).body);
    if (inner != nullptr && !inner->joined) {
      calls.push_back({"MapCollapse", {loop_at(cursor).index, inner->index}});
    }
  }
  return calls;
}

} // namespace

const Step map_collapse{"MapCollapse", "MapCollapse(LOOP, LOOP, ...)",
                        "Makes one map of directly nested ones.", run, candidates};

} // namespace weir::transforms
