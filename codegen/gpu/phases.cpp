#include "codegen/gpu/phases.hpp"

#include <algorithm>

namespace weir::codegen::gpu {

using namespace ir;

Node phase(const Expr& thread, std::int64_t threads, Block body, const Location& where) {
  Loop loop = counted_loop(thread.name(), threads, std::move(body));
  loop.schedule = {.placement = Placement::Thread, .threads = static_cast<int>(threads)};
  return {std::move(loop), where};
}

Loop unrolled_loop(std::string index, std::int64_t count, Block body) {
  Loop loop = counted_loop(std::move(index), count, std::move(body));
  loop.schedule.unroll = LoopSchedule::whole;
  return loop;
}

namespace {

bool must_write_out(const Loop& loop, const std::set<std::string>& own) {
  bool gains = false;
  bool picks_a_target = false;
  const auto is_global = [&](const Expr& part) {
    return part.op() == Op::Memlet && !part.operands().empty() && !own.contains(part.name());
  };
  for_each_write(loop.body, [&](const Write& write) {
    const Expr& target = write.target;
    for_each(write.value, [&](const Expr& part) { gains = gains || is_global(part); });
    gains = gains || (is_global(target) && std::ranges::any_of(target.operands(), [&](auto& index) {
                        return stride_of(index, loop.index) == Expr(1);
                      }));
    picks_a_target = picks_a_target || (is_contended(write) && mentions(target, loop.index));
  });
  const auto is_tasklet = [](const Node& node) { return node.as<Tasklet>() != nullptr; };
  return picks_a_target || (gains && std::ranges::all_of(loop.body.nodes, is_tasklet));
}

Block write_out(const Block& block, const std::set<std::string>& own) {
  Block result{.locals = block.locals};
  for (const Node& original : block.nodes) {
    const Node node = map_blocks(
        original, [&](const Block& inner, std::size_t) { return write_out(inner, own); });
    const auto* loop = node.as<Loop>();
    if (loop == nullptr || loop->schedule.unroll != LoopSchedule::whole ||
        !must_write_out(*loop, own)) {
      result.nodes.push_back(node);
      continue;
    }
    append(result, {.locals = loop->body.locals});
    for (std::int64_t trip = 0; trip < loop->end.as_integer(); ++trip) {
      append(result, {substitute(loop->body, {{loop->index, trip}}).nodes});
    }
  }
  return result;
}

} // namespace

Block write_out_loops(const Block& block) {
  std::set<std::string> own;
  for_each_local(block, [&](const Container& local) { own.insert(local.name); });
  return write_out(block, own);
}

} // namespace weir::codegen::gpu
