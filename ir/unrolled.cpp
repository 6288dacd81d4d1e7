#include "ir/unrolled.hpp"

#include "ir/limits.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::ir {
namespace {

constexpr auto too_many = static_cast<std::int64_t>(limits::operations) + 1;

std::int64_t copies_of_body(const Loop& loop) {
  if (loop.schedule.unroll != LoopSchedule::whole) {
    return loop.schedule.unroll;
  }
  return std::clamp<std::int64_t>(most_trips(loop).value_or(1), 1, too_many);
}

/// Counts no further than `too_many`.
std::int64_t operations(const Node& node) {
  std::int64_t count = 0;
  for (const Expr& expr : expressions(node)) {
    count += static_cast<std::int64_t>(std::min<std::size_t>(expr.size(), too_many));
  }
  const auto* loop = node.as<Loop>();
  const std::int64_t copies = loop != nullptr ? copies_of_body(*loop) : 1;
  for (const Block* block : blocks(node)) {
    for (const Node& child : block->nodes) {
      count = std::min(count + copies * operations(child), too_many);
    }
  }
  return std::min(count, too_many);
}

} // namespace

bool exceeds_limit_when_unrolled(const Node& node) {
  const auto is_unrolled = [](const Node& inner) {
    return inner.as<Loop>() != nullptr && inner.as<Loop>()->schedule.unroll != 1;
  };
  return any_node({{node}}, is_unrolled) && operations(node) == too_many;
}

} // namespace weir::ir
