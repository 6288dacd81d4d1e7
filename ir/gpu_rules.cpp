#include "ir/gpu_rules.hpp"

#include "ir/machine.hpp"
#include "ir/shared_memory.hpp"
#include "ir/traverse.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::ir {
namespace {

/// The Thread loops around a point.
struct Threads {
  const Loop* outermost = nullptr;
  std::int64_t count = 1;
};

void check_local(const Container& local, const Threads& around) {
  if (is_shared(local.storage) && around.outermost != nullptr) {
    throw InputError(local.location,
                     fmt::format("each thread of {0} would need its own {1}, which is in shared "
                                 "memory; keep it outside {0}, or in registers",
                                 around.outermost->index, local.name));
  }
  if (shared_bytes(local) > Gpu::shared_bytes) {
    throw InputError(local.location,
                     fmt::format("{} exceeds the limit of {} bytes of shared memory", local.name,
                                 Gpu::shared_bytes));
  }
}

Threads inside(const Loop& loop, const Location& where, const Threads& around) {
  const Placement placement = loop.schedule.placement;
  if (placement == Placement::Thread) {
    const std::int64_t count = around.count * std::max(loop.schedule.threads, 1);
    if (count > Gpu::most_threads) {
      throw InputError(
          where, fmt::format("{} and the loops around it exceed the limit of {} threads in a block",
                             loop.index, Gpu::most_threads));
    }
    return {around.outermost != nullptr ? around.outermost : &loop, count};
  }
  if (is_concurrent(placement) && around.outermost != nullptr) {
    throw InputError(
        where, fmt::format("{} would run on blocks inside {}, which runs on the threads of one",
                           loop.index, around.outermost->index));
  }
  return around;
}

void check(const Block& block, const Threads& around) {
  for (const Container& local : block.locals) {
    check_local(local, around);
  }
  for (const Node& node : block.nodes) {
    if (around.outermost == nullptr && !node.census().uses_gpu_block) {
      continue;
    }
    const auto* loop = node.as<Loop>();
    const Threads threads = loop != nullptr ? inside(*loop, node.location(), around) : around;
    for (const Block* inner : blocks(node)) {
      check(*inner, threads);
    }
  }
}

} // namespace

void check_gpu_rules(const Block& block) {
  check(block, {});
}

} // namespace weir::ir
