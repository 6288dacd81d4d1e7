#include "transforms/steps/unroll.hpp"

#include "ir/limits.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

constexpr auto too_many = static_cast<std::int64_t>(ir::limits::operations) + 1;

std::optional<std::int64_t> most_trips(const ir::Loop& loop) {
  return ir::evident_maximum(ir::trip_count(loop));
}

std::int64_t copies_of_body(const ir::Loop& loop) {
  const std::int64_t trips =
      std::clamp<std::int64_t>(most_trips(loop).value_or(too_many), 1, too_many);
  return loop.schedule.unroll == ir::LoopSchedule::whole ? trips : loop.schedule.unroll;
}

/// After unrolling. It counts no further than `too_many`.
std::int64_t operations(const ir::Node& node) {
  std::int64_t count = 0;
  for (const ir::Expr& expr : ir::expressions(node)) {
    count += static_cast<std::int64_t>(std::min<std::size_t>(expr.size(), too_many));
  }
  const auto* loop = node.as<ir::Loop>();
  const std::int64_t copies = loop != nullptr ? copies_of_body(*loop) : 1;
  for (const ir::Block* block : ir::blocks(node)) {
    for (const ir::Node& child : block->nodes) {
      count += copies * operations(child);
    }
  }
  return std::min(count, too_many);
}

int read_factor(const Arguments& arguments, const ir::Loop& loop) {
  if (arguments.has("by")) {
    const std::int64_t factor = arguments.integer("by");
    if (factor < 1) {
      refuse("`by` must be positive");
    }
    return static_cast<int>(std::min(factor, too_many));
  }
  if (!most_trips(loop)) {
    refuse("{} runs {} times, which has no constant maximum; give `by`, or tile it first",
           loop.index, ir::to_string(ir::trip_count(loop)));
  }
  return ir::LoopSchedule::whole;
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Arguments arguments(call, {"loop", "by"});
  const ir::Cursor cursor = require_loop(program, arguments.name("loop"));
  ir::Loop loop = loop_at(cursor);
  loop.schedule.unroll = read_factor(arguments, loop);
  const ir::Node unrolled(std::move(loop), cursor.node().location());
  ir::Program result = cursor.replace({unrolled});
  if (operations(result.body.nodes[top_level(cursor).index()]) == too_many) {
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
    if (most_trips(loop).value_or(too_many) > short_loop) {
      calls.back().keywords.emplace_back("by", factor);
    }
  }
  return calls;
}

} // namespace

const Step unroll{"Unroll", "Unroll(LOOP, by=)", "Unrolls a loop, wholly or by a factor.", run,
                  candidates};

} // namespace weir::transforms
