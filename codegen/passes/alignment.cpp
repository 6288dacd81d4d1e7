#include "codegen/passes/alignment.hpp"

#include "codegen/passes/marks.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// With fewer, the scalar iterations at the start cost more than the alignment saves.
constexpr std::int64_t fewest_vectors = 48;
/// A body with more operations is not waiting for its loads.
constexpr std::size_t largest_body = 160;

/// The one write of a small body, if a vector computes it just as a scalar does. A result must not
/// depend on where its array lies.
const Write* plain_write(const Block& body) {
  const Write* write = body.nodes.size() == 1 ? sole_write(body.nodes[0]) : nullptr;
  if (write == nullptr) {
    return nullptr;
  }
  bool is_plain = write->value.size() <= largest_body && !is_contended(*write);
  for_each(write->value, [&](const Expr& part) {
    const Op op = part.op();
    const bool calls_library = op == Op::Pow || (is_elementary(op) && op != Op::Sqrt);
    is_plain = is_plain && !calls_library && !is_complex(part.type());
  });
  return is_plain ? write : nullptr;
}

Node aligned(const Node& node, const Context& context, Names& names) {
  const Loop& loop = *node.as<Loop>();
  const Write* write = plain_write(loop.body);
  const Container* array = write != nullptr ? context.find(write->target.name()) : nullptr;
  const std::int64_t width = loop.schedule.width;
  const Expr trips = trip_count(loop);
  if (array == nullptr || loop.step != 1 || loop.schedule.unroll != 1 ||
      evident_maximum(trips).value_or(INT64_MAX) < fewest_vectors * width ||
      !runs_along_row(write->target, *array, loop)) {
    return node;
  }
  const Expr address = symbol(names.fresh(std::string(address_prefix)));
  const Expr start = symbol(names.fresh(loop.index + "_aligned"));
  const Expr lead = mod(-floor_div(address, bytes(write->target.type())), width);
  Loop head = loop;
  head.end = minimum(start, loop.begin + (width - 1)); // the same, but evidently short
  head.schedule = {.placement = Placement::Sequential};
  Loop rest = loop;
  rest.begin = start;
  const Location& where = node.location();
  const Let split{start.name(),
                  loop.begin + select(le(fewest_vectors * width, trips), lead, 0),
                  {{{std::move(head), where}, {std::move(rest), where}}}};
  const Expr first = simplify(substitute(write->target, {{loop.index, loop.begin}}));
  return {Let{address.name(), cast(Type::Int64, first), block_of(split, where)}, where};
}

} // namespace

Block align_stores(const Block& block, const Context& context, Names& names) {
  const ContextRule in_time_loop = [&](const Node& node, const Context& here) {
    const bool is_vector = node.as<Loop>() != nullptr && node.as<Loop>()->schedule.width > 1;
    return std::vector{is_vector ? aligned(node, here, names)
                                 : rewrite_children(node, here, in_time_loop)};
  };
  const ContextRule outside = [&](const Node& node, const Context& here) {
    const auto* loop = node.as<Loop>();
    if (loop == nullptr) {
      return std::vector{rewrite_children(node, here, outside)};
    }
    const bool repeats = !loop->is_map && loop->schedule.placement != Placement::Parallel;
    return std::vector{repeats ? rewrite_children(node, here, in_time_loop) : node};
  };
  return rewrite(block, context, outside);
}

} // namespace weir::codegen
