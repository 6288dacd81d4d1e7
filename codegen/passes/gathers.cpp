#include "codegen/passes/gathers.hpp"

#include "codegen/passes/marks.hpp"
#include "codegen/passes/varying.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

constexpr std::int64_t bytes_ahead = 2048;

bool has_index_from_data(const Expr& expr) {
  return expr.op() == Op::Memlet ? !has_pure_indices(expr)
                                 : std::ranges::any_of(expr.operands(), has_index_from_data);
}

Node with_hints(const Node& node, const Context& context) {
  Loop loop = *node.as<Loop>();
  const Varying varying(loop);
  const std::vector<std::string> inner = declared_names(loop.body);
  const std::set<std::string> written = written_containers(loop.body);
  bool gathers = false;
  std::map<std::string, Expr> streams;
  for_each_memlet(loop.body, [&](const Expr& memlet) {
    gathers = gathers || (has_index_from_data(memlet) && varying.in(memlet));
    if (is_element(memlet) && !written.contains(memlet.name()) && !mentions_any(memlet, inner) &&
        runs_along_row(memlet, context.container(memlet.name()), loop)) {
      streams.emplace(memlet.name(), memlet);
    }
  });
  if (!gathers) {
    return node;
  }
  Block body;
  for (const auto& [name, element] : streams) {
    const Expr later = symbol(loop.index) + bytes_ahead / bytes(element.type());
    add_prefetch(substitute(element, {{loop.index, later}}), context.container(name), body);
  }
  append(body, loop.body);
  loop.body = std::move(body);
  return {std::move(loop), node.location()};
}

bool is_long_and_in_passes(const Loop& loop) {
  const LoopSchedule& schedule = loop.schedule;
  return (schedule.width > 1 || schedule.unroll > 1) &&
         most_trips(loop).value_or(INT64_MAX) > bytes_ahead && !holds<Loop>(loop.body);
}

} // namespace

Block prefetch_beside_gathers(const Block& block, const Context& context) {
  const ContextRule rule = [&](const Node& node, const Context& here) {
    if (const auto* let = node.as<Let>(); let != nullptr && has_index_from_data(let->value)) {
      return std::vector{node};
    }
    const auto* loop = node.as<Loop>();
    return std::vector{loop != nullptr && is_long_and_in_passes(*loop)
                           ? with_hints(node, here)
                           : rewrite_children(node, here, rule)};
  };
  return rewrite(block, context, rule);
}

} // namespace weir::codegen
