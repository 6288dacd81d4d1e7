#include "ir/graph.hpp"

#include "ir/dft.hpp"
#include "ir/shared_memory.hpp"
#include "ir/traverse.hpp"

#include <algorithm>
#include <limits>

namespace weir::ir {
namespace {

Expr extreme(Type type, bool highest) {
  if (is_float(type)) {
    return constant((highest ? 1 : -1) * std::numeric_limits<double>::infinity(), type);
  }
  const auto sign_bit = static_cast<std::int64_t>(std::uint64_t{1} << (8 * bytes(type) - 1));
  const std::int64_t lowest = is_signed(type) ? sign_bit : 0;
  return constant(Scalar::of_integer(highest ? ~lowest : lowest, type));
}

/// Adds what stands beside it.
void add(Census& census, const Census& more) {
  census.kinds |= more.kinds;
  census.has_dft = census.has_dft || more.has_dft;
  census.uses_gpu_block = census.uses_gpu_block || more.uses_gpu_block;
  census.levels = std::max(census.levels, more.levels);
  census.loop_levels = std::max(census.loop_levels, more.loop_levels);
  census.operations = std::min(census.operations + more.operations, SIZE_MAX / 4);
}

/// Leaves out its expressions and its blocks.
Census own_census(const Node& node) {
  const auto* loop = node.as<Loop>();
  return {.kinds = static_cast<std::uint16_t>(1U << node.kind().index()),
          .has_dft = is_dft(node),
          .uses_gpu_block = loop != nullptr && loop->schedule.placement == Placement::Thread};
}

} // namespace

Wcr Wcr::of(Op op, Type type) {
  return {apply(op, {symbol("a", type), symbol("b", type)})};
}

std::optional<Op> Wcr::op() const {
  const bool is_known = is_resolution(function.op()) && function[0].op() == Op::Symbol &&
                        function[1].op() == Op::Symbol && function[0] != function[1];
  return is_known ? std::optional(function.op()) : std::nullopt;
}

std::optional<Expr> Wcr::identity() const {
  const std::optional<Op> known = op();
  if (!known) {
    return std::nullopt;
  }
  const Type type = function.type();
  switch (*known) {
  case Op::Mul:
    return constant(1, type);
  case Op::Min:
  case Op::Max:
    return extreme(type, known == Op::Min);
  case Op::BitAnd:
    return constant(-1, type);
  default:
    return constant(0, type);
  }
}

Expr Wcr::combine(const Expr& a, const Expr& b) const {
  return substitute(function, {{"a", a}, {"b", b}});
}

Container Consume::items_container() const {
  return {.name = items, .type = stream.type(), .shape = {symbol(count)}};
}

Expr Atomic::result(const Expr& before) const {
  if (expected) {
    return select(eq(before, *expected), value, before);
  }
  if (operation == Operation::Load) {
    return before;
  }
  return apply(operation == Operation::Add ? Op::Add : Op::Min, {before, value});
}

struct Node::Data {
  Kind kind;
  Location location;
  NameFilter names = 0;
  Census census{};
};

Node::Node(Kind kind, Location where) {
  const auto data = std::make_shared<Data>(Data{std::move(kind), std::move(where)});
  data_ = data;
  if (const auto name = declared_name(*this)) {
    data->names |= filter_of(*name);
  }
  if (const auto* exit = as<Exit>()) {
    data->names |= filter_of(exit->label);
  }
  if (const auto* consume = as<Consume>()) {
    data->names |= filter_of(consume->items);
  }
  data->census = own_census(*this);
  for (const Expr& expr : expressions(*this)) {
    data->names |= expr.names();
    add(data->census, {.operations = expr.operations()});
  }
  for (const Block* block : blocks(*this)) {
    add(data->census, block->census());
    for (const Container& local : block->locals) {
      data->names |= filter_of(local.name);
      for (const Expr& extent : local.shape) {
        data->names |= extent.names();
      }
    }
    for (const Node& child : block->nodes) {
      data->names |= child.names();
    }
  }
  data->census.levels += 1;
  data->census.loop_levels += repeats(*this) ? 1 : 0;
}

const Node::Kind& Node::kind() const {
  return data_->kind;
}
const Location& Node::location() const {
  return data_->location;
}
NameFilter Node::names() const {
  return data_->names;
}
const Census& Node::census() const {
  return data_->census;
}

Census Block::census() const {
  Census whole;
  for (const Container& local : locals) {
    add(whole, {.uses_gpu_block = is_shared(local.storage)});
    for (const Expr& extent : local.shape) {
      add(whole, {.operations = extent.operations()});
    }
  }
  for (const Node& node : nodes) {
    add(whole, node.census());
  }
  return whole;
}

} // namespace weir::ir
