#include "transforms/steps/vectorize.hpp"

#include "ir/limits.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/independence.hpp"
#include "transforms/loops/nest.hpp"

#include <bit>

namespace weir::transforms {
namespace {

int read_width(const Arguments& arguments) {
  if (!arguments.has("width")) {
    return ir::LoopSchedule::native_width;
  }
  const std::int64_t width = arguments.integer("width");
  if (width < 1 || width > ir::limits::lanes ||
      !std::has_single_bit(static_cast<std::uint64_t>(width))) {
    refuse("`width` must be a power of two, at most {}", ir::limits::lanes);
  }
  return static_cast<int>(width);
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Arguments arguments(call, {"loop"}, {"width"});
  const std::string index = arguments.name("loop");
  const ir::Program mapped = with_maps(program, {index});
  const ir::Cursor cursor = require_loop(mapped, index);
  ir::Loop loop = loop_at(cursor);
  loop.schedule.width = read_width(arguments);
  for (const ir::Loop* other : relatives(cursor)) {
    if (other->schedule.width != 1 && loop.schedule.width != 1) {
      refuse("{} is vectorised already, and vectorised loops do not nest", other->index);
    }
  }
  return replace_loop(cursor, std::move(loop));
}

Schedule candidates(const ir::Program& program) {
  return calls_on_loops(program, "Vectorize",
                        [](const ir::Loop& loop) { return loop.schedule.width == 1; });
}

} // namespace

const Step vectorize{"Vectorize", "Vectorize(LOOP, width=)",
                     "Runs a loop's iterations in the lanes of vectors.", run, candidates};

} // namespace weir::transforms
