#include "codegen/gpu/placement.hpp"

#include "codegen/gpu/fixed_shapes.hpp"
#include "codegen/gpu/grid.hpp"
#include "codegen/gpu/storage.hpp"
#include "codegen/passes/settle_schedules.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/integers.hpp"

#include <algorithm>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

constexpr int most_lanes = 8;
/// In a loop on the host, a map with no more iterations than this is not worth a launch of its own.
constexpr std::int64_t too_few_for_a_launch = 8;
/// Marks the Thread loops that a schedule did not ask for, until their threads are counted.
constexpr int implied = -1;

bool has_placement(const Node& node, Placement placement) {
  return node.as<Loop>() != nullptr && node.as<Loop>()->schedule.placement == placement;
}

bool holds_placed(const Block& block, Placement placement) {
  return any_loop(block, [&](const Loop& loop) { return loop.schedule.placement == placement; });
}

/// Whether it holds Thread loops or shared memory, and so is work for a whole block.
bool needs_a_block(const Block& block) {
  return declares_shared(block) || holds_placed(block, Placement::Thread);
}

/// Whether it is a map that may run at once.
bool is_free(const Loop& loop) {
  return loop.is_map && loop.schedule.placement != Placement::Sequential;
}

void settle_width(Loop& loop) {
  int widest = Gpu::vector_bytes / most_lanes;
  if (loop.schedule.width != LoopSchedule::native_width) {
    return;
  }
  for_each_memlet(loop.body, [&](const Expr& memlet) {
    const bool walks = mentions(memlet, loop.index) && has_pure_indices(memlet);
    widest = std::max(widest, walks ? bytes(memlet.type()) : 1);
  });
  loop.schedule.width = Gpu::vector_bytes / widest;
}

/// A step this long could overflow once it is multiplied by a tile's size.
void count_long_steps(Loop& loop) {
  if (loop.step > INT32_MAX) {
    const Expr index = loop.begin + symbol(loop.index) * loop.step;
    loop.end = floor_div(loop.end - loop.begin - 1, loop.step) + 1;
    loop.begin = 0;
    loop.step = 1;
    loop.body = substitute(loop.body, {{loop.index, index}});
  }
}

bool is_reduction_axis(const Loop& loop) {
  const std::vector<std::string> inner = declared_names(loop.body);
  bool found = false;
  for_each_write(loop.body, [&](const Write& write) {
    found = found || (write.wcr && !mentions(write.target, loop.index) &&
                      std::ranges::count(inner, write.target.name()) == 0);
  });
  return found;
}

/// Each iteration has arrays too large for a thread, and maps that a block's threads could share.
bool wants_a_block(const Loop& loop) {
  const Block& body = perfect_nest(loop).back()->body;
  const auto is_large = [](const Container& local) {
    return !fits_in(local, private_bytes_unasked);
  };
  return std::ranges::any_of(body.locals, is_large) && any_loop(body, is_free);
}

/// The loops that join the outermost in a grid.
std::vector<Loop> grid_loops(const Loop& outermost, Placement placement) {
  const bool is_implied = outermost.schedule.placement == Placement::Default;
  const auto joins = [&](const Loop& loop) {
    if (!is_implied) {
      return is_concurrent(loop.schedule.placement) && loop.schedule.placement != Placement::Thread;
    }
    return loop.is_map && loop.schedule.placement == Placement::Default &&
           (is_reduction_axis(outermost) || !is_reduction_axis(loop));
  };
  std::vector<Loop> group;
  for (const Loop* loop : perfect_nest(outermost)) {
    group.push_back(*loop);
    if (group.size() > 1 && (!joins(*loop) || !most_trips(group))) {
      group.pop_back();
      break;
    }
    group.back().schedule.placement = placement;
  }
  return group;
}

/// Finds the Thread nests of a block's code.
Block place_threads(const Block& block) {
  Block result{.locals = block.locals};
  for (const Node& node : block.nodes) {
    const auto* loop = node.as<Loop>();
    const bool is_asked = is_thread_nest(node);
    if (!is_asked && (loop == nullptr || !is_free(*loop) || needs_a_block(loop->body))) {
      result.nodes.push_back(as_sequential(
          map_blocks(node, [](const Block& inner, std::size_t) { return place_threads(inner); })));
      continue;
    }
    std::vector<Loop> group;
    for (const Loop* inner : perfect_nest(*loop)) {
      if (is_asked ? inner->schedule.placement != Placement::Thread : !is_free(*inner)) {
        break;
      }
      group.push_back(*inner);
      group.back().schedule.placement = Placement::Thread;
      group.back().schedule.threads = is_asked ? inner->schedule.threads : implied;
    }
    Block body = all_sequential(group.back().body);
    append(result, nest(std::move(group), std::move(body), node.location()));
  }
  return result;
}

/// Gives threads to the loops of a nest that have none, the innermost first. Where the nest is
/// small enough, a schedule's loops get one for each iteration.
Node count_threads(const Node& node, const Context& context, int budget) {
  std::vector<Loop> group;
  std::vector<std::int64_t> needs;
  double all_needs = 1;
  std::int64_t taken = 1;
  Context inside = context;
  for (const Loop* loop : parallel_group(*node.as<Loop>())) {
    const std::int64_t width = loop->schedule.width;
    const std::int64_t most = constant_maximum(inside, trip_count(*loop)).value_or(INT32_MAX);
    needs.push_back(std::max<std::int64_t>(ceil_div(most, width), 1));
    int& threads = group.emplace_back(*loop).schedule.threads;
    threads = static_cast<int>(std::min<std::int64_t>(threads, Gpu::most_threads / taken));
    taken *= std::max(threads, 1);
    all_needs *= threads > 0 ? threads : static_cast<double>(needs.back());
    inside = inside.with(fact_of(*loop));
  }
  if (group.front().schedule.threads != implied && all_needs <= Gpu::most_threads) {
    budget = Gpu::most_threads;
  }
  for (std::size_t i = group.size(); i-- > 0;) {
    if (int& threads = group[i].schedule.threads; threads <= 0) {
      threads = static_cast<int>(std::clamp<std::int64_t>(budget / taken, 1, needs[i]));
      taken *= threads;
    }
  }
  Block body = group.back().body;
  return nest(std::move(group), std::move(body), node.location()).nodes.front();
}

/// The implied nests, such as copies, use as many threads as the others bring.
Block count_all_threads(const Block& block, const Context& context) {
  int budget = usual_threads;
  bool takes_implied = false;
  const ContextRule rule = [&](const Node& node, const Context& here) {
    if (!is_thread_nest(node)) {
      return std::vector{rewrite_children(node, here, rule)};
    }
    const bool is_implied = node.as<Loop>()->schedule.threads == implied;
    return std::vector{is_implied == takes_implied ? count_threads(node, here, budget) : node};
  };
  const Block asked = rewrite(block, context, rule);
  budget = threads_in(asked) > 1 ? threads_in(asked) : usual_threads;
  takes_implied = true;
  return rewrite(asked, context, rule);
}

Block kernel_of(const Node& node, const Context& context, Names& names) {
  const Loop& loop = *node.as<Loop>();
  if (is_thread_nest(node)) {
    return kernel_of(in_one_block({{node}}, names), context, names);
  }
  const bool has_blocks = loop.schedule.placement == Placement::Block || needs_a_block(loop.body) ||
                          (loop.schedule.placement == Placement::Default && wants_a_block(loop));
  std::vector<Loop> group = grid_loops(loop, has_blocks ? Placement::Block : Placement::Parallel);
  Block body = has_blocks ? place_threads(group.back().body) : all_sequential(group.back().body);
  return count_all_threads(nest(std::move(group), std::move(body), node.location()), context);
}

/// Of all the loops in the node together, if those are constant.
std::int64_t iterations(const Node& node) {
  std::int64_t count = 1;
  for_each({{node}}, [&](const Node& inner) {
    if (const auto* loop = inner.as<Loop>()) {
      const std::int64_t trips = trip_count(*loop).as_integer().value_or(INT32_MAX);
      count =
          std::min<std::int64_t>(count * std::clamp<std::int64_t>(trips, 1, INT32_MAX), INT32_MAX);
    }
  });
  return count;
}

bool starts_a_kernel(const Node& node, const Context& context) {
  const auto* loop = node.as<Loop>();
  if (loop == nullptr || !is_free(*loop)) {
    return false;
  }
  if (is_concurrent(loop->schedule.placement)) {
    return true;
  }
  const bool repeats = std::ranges::any_of(context.facts(), &Fact::is_loop);
  return !holds_placed(loop->body, Placement::Block) &&
         !holds_placed(loop->body, Placement::Parallel) &&
         !(repeats && iterations(node) <= too_few_for_a_launch);
}

Location first_location(const Block& block) {
  return block.nodes.empty() ? Location{} : block.nodes.front().location();
}

} // namespace

Block place_kernels(const Block& block, const Context& context, Names& names) {
  const ContextRule rule = [&](const Node& node, const Context& here) {
    if (const auto fixed = starts_a_kernel(node, here) ? with_fixed_shapes(node) : std::nullopt) {
      return kernel_of(*fixed, here, names).nodes;
    }
    return std::vector{as_sequential(rewrite_children(node, here, rule))};
  };
  return rewrite(rewrite_loops(rewrite_loops(block, count_long_steps), settle_width), context,
                 rule);
}

bool is_kernel(const Node& node) {
  return has_placement(node, Placement::Block) || has_placement(node, Placement::Parallel);
}

bool is_thread_nest(const Node& node) {
  return has_placement(node, Placement::Thread);
}

Node in_one_thread(Block body, Names& names) {
  const Location where = first_location(body);
  Loop loop = counted_loop(names.fresh("only_thread"), 1, std::move(body));
  loop.schedule = {.placement = Placement::Thread, .threads = 1};
  return {std::move(loop), where};
}

Node in_one_block(Block body, Names& names) {
  const Location where = first_location(body);
  Loop loop = counted_loop(names.fresh("only_block"), 1, std::move(body));
  loop.schedule.placement = Placement::Block;
  return {std::move(loop), where};
}

int threads_in(const Block& block) {
  int most = 1;
  for_each(block, [&](const Node& node) {
    if (is_thread_nest(node)) {
      int threads = 1;
      for (const Loop* loop : parallel_group(*node.as<Loop>())) {
        threads *= std::max(loop->schedule.threads, 1);
      }
      most = std::max(most, threads);
    }
  });
  return most;
}

} // namespace weir::codegen::gpu
