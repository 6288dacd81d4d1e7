#include "transforms/steps/unroll.hpp"

#include "ir/limits.hpp"
#include "ir/simplify.hpp"
#include "ir/unrolled.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

constexpr auto too_many = static_cast<std::int64_t>(ir::limits::operations) + 1;

int read_factor(const Arguments& arguments, const ir::Loop& loop) {
  if (arguments.has("by")) {
    const std::int64_t factor = arguments.integer("by");
    if (factor < 1) {
      refuse("`by` must be positive");
    }
    return static_cast<int>(std::min(factor, too_many));
  }
  if (!ir::most_trips(loop)) {
    refuse("{} runs {} times, which has no constant maximum; give `by`, or tile it first",
           loop.index, ir::to_string(ir::trip_count(loop)));
  }
  return ir::LoopSchedule::whole;
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Arguments arguments(call, {"loop"}, {"by"});
  const ir::Cursor cursor = require_loop(program, arguments.name("loop"));
  ir::Loop loop = loop_at(cursor);
  loop.schedule.unroll = read_factor(arguments, loop);
  const ir::Node unrolled(std::move(loop), cursor.node().location());
  ir::Program result = cursor.replace({unrolled});
  if (ir::exceeds_limit_when_unrolled(result.body.nodes[top_level(cursor).index()])) {
    refuse("the nest would pass the limit of {} operations after unrolling",
           ir::limits::operations);
  }
  return result;
}

Schedule candidates(const ir::Program& program) {
  constexpr std::int64_t short_loop = 16;
  constexpr std::int64_t factor = 4;
  Schedule calls;
  for (const ir::Cursor& cursor : all_loops(program)) {
    const ir::Loop& loop = loop_at(cursor);
    if (loop.schedule.unroll != 1) {
      continue;
    }
    calls.push_back({"Unroll", {loop.index}});
    if (ir::most_trips(loop).value_or(too_many) > short_loop) {
      calls.back().keywords.emplace_back("by", factor);
    }
  }
  return calls;
}

} // namespace

const Step unroll{"Unroll", "Unroll(LOOP, by=)", "Unrolls a loop, wholly or by a factor.", run,
                  candidates};

} // namespace weir::transforms
