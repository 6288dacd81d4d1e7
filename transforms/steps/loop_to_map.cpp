#include "transforms/steps/loop_to_map.hpp"

#include "transforms/arguments.hpp"
#include "transforms/loops/independence.hpp"
#include "transforms/loops/nest.hpp"

namespace weir::transforms {
namespace {

ir::Program run(const ir::Program& program, const Call& call) {
  const std::string index = Arguments(call, {"loop"}).name("loop");
  if (loop_at(require_loop(program, index)).is_map) {
    refuse("{} is a map already", index);
  }
  return with_maps(program, {index});
}

Schedule candidates(const ir::Program& program) {
  return calls_on_loops(program, "LoopToMap", [](const ir::Loop& loop) { return !loop.is_map; });
}

} // namespace

const Step loop_to_map{"LoopToMap", "LoopToMap(LOOP)",
                       "Makes a map of a loop whose iterations meet only in reductions.", run,
                       candidates};

} // namespace weir::transforms
