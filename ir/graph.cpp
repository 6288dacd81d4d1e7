#include "ir/graph.hpp"

#include "ir/traverse.hpp"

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

} // namespace

Wcr Wcr::of(Op op, Type type) {
  return {apply(op, {symbol("a", type), symbol("b", type)})};
}

std::optional<Op> Wcr::op() const {
  for (const Op known : {Op::Add, Op::Mul, Op::Min, Op::Max, Op::BitAnd, Op::BitOr, Op::BitXor}) {
    if (function.op() == known && function[0].op() == Op::Symbol &&
        function[1].op() == Op::Symbol && function[0] != function[1]) {
      return known;
    }
  }
  return std::nullopt;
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
  for (const Expr& expr : expressions(*this)) {
    data->names |= expr.names();
  }
  for (const Block* block : blocks(*this)) {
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

} // namespace weir::ir
