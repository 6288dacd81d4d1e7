#include "codegen/passes/bypass.hpp"

#include "codegen/passes/marks.hpp"
#include "ir/analysis/access.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// The ends of a row are stored in the usual way, and a line that gets both kinds of store is slow.
constexpr std::int64_t shortest_row = 512;
/// A core has few buffers in which to assemble lines.
constexpr std::size_t most_outputs = 4;

/// The bytes that each iteration stores, or 0 if the nest is no candidate.
int streamed_bytes(const Node& node, const std::vector<const Loop*>& loops,
                   const Context& context) {
  const std::vector<Access> all = accesses(context, std::span(&node, 1));
  int total = 0;
  std::size_t outputs = 0;
  for (const Access& access : all) {
    if (access.kind == Access::Kind::Read) {
      continue;
    }
    const auto moves_it = [&](const Loop* loop) { return mentions(access.memlet, loop->index); };
    if (access.kind == Access::Kind::Update || ++outputs > most_outputs ||
        std::ranges::count(all, access.container(), &Access::container) > 1 ||
        !std::ranges::all_of(loops, moves_it)) {
      return 0;
    }
    total += bytes(access.memlet.type());
  }
  return total;
}

Expr is_large(const Node& node, const Context& context, const Machine& machine) {
  const std::vector<const Loop*> loops = perfect_nest(*node.as<Loop>());
  const Loop& row = *loops.back();
  const std::vector<std::string> inner_names = declared_names({{node}});
  if (row.schedule.width == 1 ||
      any_node(row.body, [](const Node& inner) { return inner.as<Tasklet>() == nullptr; })) {
    return boolean(false);
  }
  Expr total = real(streamed_bytes(node, loops, context));
  for (const Loop* loop : loops) {
    if (total == real(0) || mentions_any(trip_count(*loop), inner_names)) {
      return boolean(false);
    }
    total = total * cast(Type::Float64, trip_count(*loop));
  }
  return both(le(shortest_row, trip_count(row)),
              le(real(static_cast<double>(machine.l3_bytes)), total));
}

} // namespace

Block stream_large_outputs(const Block& block, const Context& context, const Machine& machine) {
  const ContextRule rule = [&](const Node& node, const Context& here) -> std::vector<Node> {
    const auto* loop = node.as<Loop>();
    if (loop == nullptr || loop->schedule.placement != Placement::Parallel) {
      return {rewrite_children(node, here, rule)};
    }
    const Expr streams = is_large(node, here, machine);
    if (streams.as_integer() == 0) {
      return {node};
    }
    return {
        Node(Let{std::string(bypass_flag), cast(Type::Int64, streams), {{node}}}, node.location())};
  };
  return rewrite(block, context, rule);
}

} // namespace weir::codegen
