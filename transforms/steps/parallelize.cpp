#include "transforms/steps/parallelize.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/independence.hpp"
#include "transforms/loops/nest.hpp"

namespace weir::transforms {
namespace {

using ir::Placement;

/// What the step decides for one loop.
struct Place {
  Placement placement = Placement::Sequential;
  int threads = 0;
};

using Places = std::map<std::string, Place>;

Placement read_level(const Arguments& arguments) {
  if (!arguments.has("on")) {
    return Placement::Parallel;
  }
  return arguments.choice("on", {"block", "thread"}) == 0 ? Placement::Block : Placement::Thread;
}

/// One number for each loop, or zeros if lowering is to choose.
std::vector<std::int64_t> read_threads(const Arguments& arguments, Placement level,
                                       std::size_t loops) {
  if (!arguments.has("threads")) {
    return std::vector<std::int64_t>(loops);
  }
  if (level != Placement::Thread) {
    refuse("`threads` needs on=thread");
  }
  std::vector<std::int64_t> threads = arguments.integers("threads");
  if (threads.size() != loops) {
    refuse("`threads` needs one number for each loop");
  }
  std::int64_t room = ir::Gpu::most_threads;
  for (const std::int64_t count : threads) {
    if (count < 1 || count > room) {
      refuse("`threads` must be positive, with a product of at most {}", ir::Gpu::most_threads);
    }
    room /= count;
  }
  return threads;
}

/// Makes sequential those of the other loops of the nest that compete for the level.
void clear_the_way(Places& places, const std::vector<ir::Cursor>& loops, Placement level) {
  const auto is_the_other_level = [&](const ir::Loop& loop) {
    const Placement placement = loop.schedule.placement;
    return (level == Placement::Block && placement == Placement::Thread) ||
           (level == Placement::Thread && placement == Placement::Block);
  };
  for (const ir::Cursor& cursor : loops_around(loops.front())) {
    const ir::Loop& outer = loop_at(cursor);
    const bool may_hold_threads =
        level == Placement::Thread && outer.schedule.placement != Placement::Thread;
    if (!is_the_other_level(outer) && !may_hold_threads) {
      places[outer.index] = {};
    }
  }
  for (const ir::Loop* inner : loops_within(loop_at(loops.back()).body)) {
    const bool may_get_threads =
        level == Placement::Block && inner->schedule.placement == Placement::Default;
    if (!is_the_other_level(*inner) && !may_get_threads) {
      places[inner->index] = {};
    }
  }
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Arguments arguments(call, {"*loops"}, {"on", "threads"});
  const std::vector<std::string> names = arguments.names("loops");
  const Placement level = read_level(arguments);
  const std::vector<std::int64_t> threads = read_threads(arguments, level, names.size());
  const ir::Program mapped = with_maps(program, names);
  const std::vector<ir::Cursor> loops = require_directly_nested(mapped, names);
  Places places;
  clear_the_way(places, loops, level);
  for (std::size_t position = 0; position < names.size(); ++position) {
    places[names[position]] = {level, static_cast<int>(threads[position])};
  }
  return edit_nest(loops.front(), [&](ir::Loop& loop) {
    if (const auto found = places.find(loop.index); found != places.end()) {
      loop.schedule.placement = found->second.placement;
      loop.schedule.threads = found->second.threads;
    }
  });
}

Schedule candidates(const ir::Program& program) {
  Schedule calls;
  const auto offer = [&](const std::vector<Value>& loops, const ir::Cursor& innermost) {
    const Placement placement = loop_at(innermost).schedule.placement;
    if (placement != Placement::Parallel) {
      calls.push_back({"Parallelize", loops});
    }
    if (placement != Placement::Block) {
      calls.push_back({"Parallelize", loops, {{"on", "block"}}});
    }
    if (placement != Placement::Thread) {
      calls.push_back({"Parallelize", loops, {{"on", "thread"}}});
    }
  };
  for (const ir::Cursor& cursor : all_loops(program)) {
    const ir::Loop& loop = loop_at(cursor);
    offer({loop.index}, cursor);
    if (const ir::Loop* inner = ir::sole_loop(loop.body)) {
      offer({loop.index, inner->index}, cursor.child());
    }
  }
  return calls;
}

} // namespace

const Step parallelize{
    "Parallelize", "Parallelize(LOOP, ..., on=block|thread, threads=)",
    "Shares these loops among threads, or among a GPU's blocks or their threads.", run, candidates};

} // namespace weir::transforms
