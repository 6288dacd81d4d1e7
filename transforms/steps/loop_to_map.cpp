#include "transforms/steps/loop_to_map.hpp"

#include "transforms/arguments.hpp"
#include "transforms/loops/nest.hpp"

namespace weir::transforms {
namespace {

ir::Program run(const ir::Program& program, const Call& call) {
  const ir::Cursor cursor = require_loop(program, Arguments(call, {"loop"}).name("loop"));
  ir::Loop loop = loop_at(cursor);
  if (loop.is_map) {
    refuse("{} is a map already", loop.index);
  }
  require_independent(cursor);
  loop.is_map = true;
  return replace_nest(cursor, {std::move(loop), cursor.node().location()});
}

Schedule candidates(const ir::Program& program) {
  return calls_on_loops(program, "LoopToMap", [](const ir::Loop& loop) { return !loop.is_map; });
}

} // namespace

const Step loop_to_map{"LoopToMap", "LoopToMap(LOOP)",
                       "Makes a map of a loop whose iterations meet only in reductions.", run,
                       candidates};

} // namespace weir::transforms
