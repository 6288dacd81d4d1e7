#include "codegen/passes/settle_schedules.hpp"

#include "codegen/passes/varying.hpp"
#include "ir/analysis/partition.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// The most copies of a body that unrolling makes without being asked.
constexpr std::int64_t most_implied_copies = 128;
constexpr std::int64_t vectors_in_a_short_loop = 4;

bool is_parallel(const Loop& loop) {
  return loop.schedule.placement == Placement::Parallel;
}

bool is_vector(const Loop& loop) {
  return loop.schedule.width != 1;
}

/// A further parameter of a default map is shared out too, unless it is a reduction axis or the
/// innermost one, whose rows are best left whole.
bool joins_by_default(const Loop& loop) {
  bool indexes_every_update = true;
  for_each_write(loop.body, [&](const Write& write) {
    indexes_every_update =
        indexes_every_update && (!write.wcr || mentions(write.target, loop.index));
  });
  return loop.is_map && loop.joined && loop.schedule.placement == Placement::Default &&
         sole_loop(loop.body) != nullptr && indexes_every_update;
}

/// One vector cannot be divided among threads.
bool starts_parallel_nest(const Loop& loop) {
  const bool by_default = loop.is_map && loop.schedule.placement == Placement::Default &&
                          !any_loop(loop.body, is_parallel);
  return (is_parallel(loop) || by_default) && !is_one_vector(loop);
}

Block parallel_nest(const Node& node) {
  const Loop& outermost = *node.as<Loop>();
  std::vector<Loop> group;
  std::vector<std::string> indices;
  for (const Loop* loop : perfect_nest(outermost)) {
    const bool wanted = is_parallel(outermost) ? is_parallel(*loop) : joins_by_default(*loop);
    if (!group.empty() &&
        (!wanted || is_one_vector(*loop) || is_vector(group.back()) ||
         mentions_any(loop->begin, indices) || mentions_any(loop->end, indices))) {
      break;
    }
    group.push_back(*loop);
    group.back().schedule.placement = Placement::Parallel;
    indices.push_back(loop->index);
  }
  Block body = all_sequential(group.back().body);
  return nest(std::move(group), std::move(body), node.location());
}

/// Of the data that the lanes move and the floats that they compute. Indices do not count, nor does
/// what all lanes share, such as a float64 parameter that float32 arrays are scaled by.
int widest_element(const Loop& loop) {
  const Varying varying(loop);
  int widest = 1;
  const auto note = [&](const Expr& part) {
    widest = std::max(widest, bytes(real_type(part.type())));
  };
  const auto note_in_lanes = [&](const Expr& part) {
    const Type type = real_type(part.type());
    if (bytes(type) > widest && (part.op() == Op::Memlet || is_float(type)) && varying.in(part)) {
      note(part);
    }
  };
  for_each_write(loop.body, [&](const Write& write) {
    if (write.wcr || !write.target.operands().empty() || varying.in(write.target)) {
      note(write.target);
    }
    for_each(write.value, note_in_lanes);
  });
  for_each(loop.body, [&](const Node& node) {
    if (const auto* push = node.as<Push>()) {
      note(push->stream);
      for_each(push->value, note_in_lanes);
    }
  });
  return widest;
}

/// Such a loop stays scalar, so threads need not take its iterations in whole vectors.
bool has_diverging_while(const Loop& loop) {
  return any_node(loop.body, [&](const Node& node) {
    const auto* inner = node.as<While>();
    return inner != nullptr && (escapes(inner->body) || Varying(loop).in(inner->condition));
  });
}

void settle_width(Loop& loop, const Machine& machine) {
  LoopSchedule& schedule = loop.schedule;
  if (!is_vector(loop)) {
    return;
  }
  if (any_loop(loop.body, is_vector) || any_loop(loop.body, is_parallel) ||
      has_diverging_while(loop)) {
    schedule.width = 1;
    return;
  }
  const int native = machine.vector_bytes / widest_element(loop);
  if (schedule.width > native) {
    schedule.unroll *= schedule.width / native;
  }
  if (schedule.width > native || schedule.width == LoopSchedule::native_width) {
    schedule.width = native;
  }
  const auto most = most_trips(loop);
  while (most && schedule.width > std::max<std::int64_t>(*most, 1)) {
    schedule.width /= 2;
  }
  if (most && *most <= vectors_in_a_short_loop * schedule.width && !is_parallel(loop)) {
    schedule.unroll = LoopSchedule::whole;
  }
}

bool indexes_any(const Loop& loop, std::span<const std::string> containers) {
  bool found = false;
  for_each_memlet(loop.body, [&](const Expr& memlet) {
    found = found || (mentions(memlet, loop.index) &&
                      std::ranges::find(containers, memlet.name()) != containers.end());
  });
  return found;
}

Block unroll_for_registers(Block block, std::vector<std::string> registers, std::int64_t budget) {
  for (const Container& local : block.locals) {
    if (local.storage == Storage::Register) {
      registers.push_back(local.name);
    }
  }
  for (Node& node : block.nodes) {
    std::int64_t copies = 1;
    if (const auto* loop = node.as<Loop>();
        loop != nullptr && !registers.empty() && loop->schedule.placement != Placement::Thread) {
      const auto most = most_trips(*loop);
      if (most && *most / loop->schedule.width <= budget && indexes_any(*loop, registers)) {
        copies = std::max<std::int64_t>(*most / loop->schedule.width, 1);
        Loop unrolled = *loop;
        unrolled.schedule.unroll = LoopSchedule::whole;
        node = Node(std::move(unrolled), node.location());
      }
    }
    node = map_blocks(node, [&](const Block& inner, std::size_t) {
      return unroll_for_registers(inner, registers, budget / copies);
    });
  }
  return block;
}

} // namespace

Block expand_libraries(const Block& block) {
  return rewrite_nodes(block, [](const Node& node) {
    return node.as<Library>() != nullptr ? node.as<Library>()->definition.nodes : std::vector{node};
  });
}

Block without_single_trips(const Block& block) {
  return rewrite_nodes(block, [](const Node& node) {
    const auto* loop = node.as<Loop>();
    const bool runs_once = loop != nullptr && loop->schedule == LoopSchedule{} &&
                           loop->body.locals.empty() && trip_count(*loop).as_integer() == 1;
    return runs_once ? substitute(loop->body, {{loop->index, loop->begin}}).nodes
                     : std::vector{node};
  });
}

Block unroll_for_registers(const Block& block) {
  return unroll_for_registers(block, {}, most_implied_copies);
}

Block settle_vectors(const Block& block, const Machine& machine) {
  return unroll_for_registers(rewrite_loops(block, [&](Loop& loop) {
    Placement& placement = loop.schedule.placement;
    if (placement == Placement::Block || placement == Placement::Thread) {
      placement = placement == Placement::Block ? Placement::Parallel : Placement::Sequential;
    }
    settle_width(loop, machine);
  }));
}

Block all_sequential(const Block& block) {
  return rewrite_loops(block, [](Loop& loop) { loop.schedule.placement = Placement::Sequential; });
}

Node as_sequential(const Node& node) {
  if (node.as<Loop>() == nullptr) {
    return node;
  }
  Loop loop = *node.as<Loop>();
  loop.schedule.placement = Placement::Sequential;
  return {std::move(loop), node.location()};
}

Block settle_placement(const Block& block) {
  Block result{.locals = block.locals};
  for (const Node& node : block.nodes) {
    const auto* loop = node.as<Loop>();
    if (loop == nullptr) {
      result.nodes.push_back(map_blocks(
          node, [](const Block& inner, std::size_t) { return settle_placement(inner); }));
    } else if (starts_parallel_nest(*loop)) {
      append(result, parallel_nest(node));
    } else {
      Loop sequential = *loop;
      sequential.schedule.placement = Placement::Sequential;
      sequential.body = is_vector(*loop) && !any_loop(loop->body, is_parallel)
                            ? all_sequential(loop->body)
                            : settle_placement(loop->body);
      result.nodes.emplace_back(std::move(sequential), node.location());
    }
  }
  return result;
}

std::vector<const Loop*> parallel_group(const Loop& outermost) {
  std::vector<const Loop*> group = perfect_nest(outermost);
  const auto differs = [&](const Loop* loop) {
    return loop->schedule.placement != outermost.schedule.placement;
  };
  group.erase(std::ranges::find_if(group, differs), group.end());
  return group;
}

} // namespace weir::codegen
