#include "codegen/loop/values.hpp"

#include "codegen/passes/support.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace weir::codegen::loop {

using ir::Expr;
using ir::Op;
using Kind = Value::Kind;

namespace {

constexpr int bits_of_a_size = 44;

Value made_of(Kind kind, Type type, Value operand) {
  Value value{kind, type};
  value.operands.push_back(std::move(operand));
  return value;
}

Value unary(Op op, Value a) {
  std::vector<Value> operands;
  operands.push_back(std::move(a));
  return operation(op, std::move(operands));
}

Value binary(Op op, Value a, Value b) {
  std::vector<Value> operands;
  operands.push_back(std::move(a));
  operands.push_back(std::move(b));
  return operation(op, std::move(operands));
}

/// The same expression with the cheaper operation that its constant or its type allows.
Expr reduce_strength(const Expr& expr) {
  if (expr.op() == Op::Cast && expr.type() == ir::Type::Bool) {
    return ne(expr[0], ir::constant(0, expr[0].type()));
  }
  if (expr.op() == Op::FloorDiv || expr.op() == Op::Mod) {
    const std::int64_t divisor = expr[1].as_integer().value_or(0);
    if (divisor > 0 && std::has_single_bit(static_cast<std::uint64_t>(divisor))) {
      const auto like = [&](std::int64_t n) { return cast(expr.type(), n); };
      const int shift = std::countr_zero(static_cast<std::uint64_t>(divisor));
      return expr.op() == Op::Mod ? apply(Op::BitAnd, {expr[0], like(divisor - 1)})
                                  : apply(Op::ShiftRight, {expr[0], like(shift)});
    }
  }
  if (expr.op() < Op::Neg || expr[0].type() != ir::Type::Bool) {
    return expr;
  }
  switch (expr.op()) {
  case Op::Min:
  case Op::BitAnd:
    return both(expr[0], expr[1]);
  case Op::Max:
  case Op::BitOr:
    return either(expr[0], expr[1]);
  case Op::BitXor:
    return ne(expr[0], expr[1]);
  case Op::Lt:
    return both(negation(expr[0]), expr[1]);
  case Op::Le:
    return either(negation(expr[0]), expr[1]);
  default:
    return expr;
  }
}

bool is_complex_part(const Expr& expr) {
  return expr.op() == Op::Real || expr.op() == Op::Imag;
}

} // namespace

ir::Type mask_element(int bytes) {
  const int position = std::countr_zero(static_cast<unsigned>(bytes));
  return static_cast<ir::Type>(static_cast<int>(ir::Type::Int8) + position);
}

Value literal(const ir::Scalar& value) {
  return {.kind = Kind::Constant, .type = {value.type()}, .constant = value};
}

Value variable(std::string name, Type type) {
  return {.kind = Kind::Variable, .type = type, .name = std::move(name)};
}

Value operation(Op op, std::vector<Value> operands) {
  Type type = operands.back().type;
  if (is_comparison(op)) {
    type.element = type.lanes == 1 ? ir::Type::Bool : mask_element(ir::bytes(type.element));
  }
  return {.kind = Kind::Operation, .type = type, .operands = std::move(operands), .op = op};
}

Value convert(ir::Type element, Value value) {
  const Type type{element, value.type.lanes};
  return type == value.type ? std::move(value) : made_of(Kind::Convert, type, std::move(value));
}

Value lane_of(Value vector, int lane) {
  const Type type{vector.type.element};
  Value value = made_of(Kind::Lane, type, std::move(vector));
  value.lanes = {lane};
  return value;
}

Value shuffle(Value first, Value second, std::vector<int> lanes) {
  const Type type = first.type;
  Value value = made_of(Kind::Shuffle, type, std::move(first));
  value.operands.push_back(std::move(second));
  value.lanes = std::move(lanes);
  return value;
}

bool Values::varies(const Expr& expr) const {
  return mentions_any(expr, lanes_->varying);
}

Expr Values::in_lane(const Expr& expr, int lane) const {
  return varies(expr) ? simplify(substitute(expr, {{lanes_->varying.front(), lane}})) : expr;
}

Value Values::scalar(const Expr& expr, int lane) const {
  return translate(in_lane(expr, lane), lane, false);
}

Value Values::index(const Expr& expr, int lane) const {
  return translate(in_lane(expr, lane), lane, true);
}

/// An upper bound, which is 64 or more where nothing is known.
int Values::magnitude_bits(const Expr& expr) const {
  constexpr int unknown = 64;
  if (const auto value = expr.as_integer()) {
    return unknown - std::countl_zero(static_cast<std::uint64_t>(*value < 0 ? ~*value : *value));
  }
  if (!expr.is_pure()) {
    return unknown;
  }
  switch (expr.op()) {
  case Op::Symbol:
    return scope_->use(expr.name()).is_small ? bits_of_a_size : unknown;
  case Op::Neg:
  case Op::FloorDiv:
    return magnitude_bits(expr[0]);
  case Op::Mod:
    return magnitude_bits(expr[1]);
  case Op::Mul:
    return std::min(magnitude_bits(expr[0]) + magnitude_bits(expr[1]), unknown);
  case Op::Add:
  case Op::Sub:
  case Op::Min:
  case Op::Max:
    return std::max(magnitude_bits(expr[0]), magnitude_bits(expr[1])) + 1;
  default:
    return unknown;
  }
}

Value Values::translate(const Expr& original, int lane, bool fits) const {
  const Expr expr = reduce_strength(original);
  if (expr.op() == Op::Constant) {
    return literal(expr.value());
  }
  if (expr.op() == Op::Symbol || expr.op() == Op::Memlet) {
    return read(expr, lane);
  }
  if (expr.op() == Op::Cast) {
    return convert(expr.type(), translate(expr[0], lane, false));
  }
  if (is_complex_part(expr)) {
    Value part{.kind = Kind::ComplexPart, .type = {expr.type()}, .op = expr[0].op()};
    part.lanes = {expr.op() == Op::Real ? 0 : 1};
    for (const Expr& number : expr[0].operands()) {
      part.operands.push_back(translate(apply(Op::Real, {number}), lane, false));
      part.operands.push_back(translate(apply(Op::Imag, {number}), lane, false));
    }
    return part;
  }

  const bool is_polynomial = expr.op() >= Op::Neg && expr.op() <= Op::Mul;
  fits = expr.type() == ir::Type::Int64 && (fits || (is_polynomial && magnitude_bits(expr) < 63));
  const bool operands_fit = fits && (is_polynomial || expr.op() == Op::Min || expr.op() == Op::Max);
  std::vector<Value> operands;
  for (const Expr& operand : expr.operands()) {
    operands.push_back(translate(operand, lane, operands_fit));
  }
  Value value = operation(expr.op(), std::move(operands));
  value.fits = fits;
  return value;
}

/// Names the part that the innermost loop leaves alone. The text is then easier to read, and much
/// quicker to compile.
Value Values::offset(const Expr& memlet, int lane) const {
  ir::Linear inner = linear(memlet[0]);
  ir::Linear outer;
  std::erase_if(inner.terms, [&](const auto& term) {
    return scope_->is_outer(term.first) && outer.terms.insert(term).second;
  });
  const Expr base = to_expr(outer);
  constexpr std::size_t short_enough = 3;
  if (base.size() <= short_enough) {
    return translate(memlet[0], lane, true);
  }
  const auto value = [&] { return translate(base, lane, true); };
  Value start =
      variable(scope_->hoist(base, scope_->use(memlet.name()).variable.name + "_at", value), {});
  const Expr rest = to_expr(inner);
  if (rest == 0) {
    return start;
  }
  Value sum = binary(Op::Add, std::move(start), translate(rest, lane, true));
  sum.fits = true;
  return sum;
}

Value Values::read(const Expr& leaf, int lane) const {
  const Binding& binding = scope_->use(leaf.name());
  if (!leaf.operands().empty()) {
    Value element = made_of(Kind::Load, {leaf.type()}, offset(leaf, lane));
    element.name = binding.variable.name;
    return element;
  }
  Value whole = variable(binding.variable.name, {binding.variable.type, binding.lanes});
  return binding.lanes == 1 ? whole : convert(leaf.type(), lane_of(std::move(whole), lane));
}

Value Values::broadcast(Value value) const {
  if (value.type.element == ir::Type::Bool) {
    value = unary(Op::Neg, convert(lanes_->mask, std::move(value)));
  }
  const Type type{value.type.element, lanes_->count};
  return made_of(Kind::Broadcast, type, std::move(value));
}

Value Values::packed(const Expr& expr) const {
  const bool is_bool = expr.type() == ir::Type::Bool;
  Value value{Kind::Pack, {is_bool ? lanes_->mask : expr.type(), lanes_->count}};
  for (int lane = 0; lane < lanes_->count; ++lane) {
    value.operands.push_back(convert(value.type.element, scalar(expr, lane)));
  }
  return is_bool ? unary(Op::Neg, std::move(value)) : value;
}

Value Values::vector(const Expr& original) const {
  const Expr expr = reduce_strength(original);
  if (!varies(expr)) {
    return broadcast(scalar(expr));
  }
  if (expr.op() == Op::Symbol || is_complex_part(expr)) {
    return packed(expr);
  }
  if (expr.op() == Op::Memlet) {
    return load(expr);
  }
  if (expr.op() == Op::Cast) {
    return cast_vector(expr);
  }

  std::vector<Value> operands;
  for (const Expr& operand : expr.operands()) {
    const bool is_plain_condition = expr.op() == Op::Select && operands.empty() && !varies(operand);
    operands.push_back(is_plain_condition ? scalar(operand) : vector(operand));
  }
  // Masks take the width of the last operand.
  const ir::Type mask = mask_element(ir::bytes(operands.back().type.element));
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (expr[i].type() == ir::Type::Bool && operands[i].type.lanes > 1) {
      operands[i] = convert(mask, std::move(operands[i]));
    }
  }
  switch (expr.op()) {
  case Op::Not:
    return operation(Op::Invert, std::move(operands));
  case Op::And:
    return operation(Op::BitAnd, std::move(operands));
  case Op::Or:
    return operation(Op::BitOr, std::move(operands));
  default:
    return operation(expr.op(), std::move(operands));
  }
}

Value Values::cast_vector(const Expr& expr) const {
  Value source = vector(expr[0]);
  return convert(expr.type(),
                 expr[0].type() == ir::Type::Bool ? unary(Op::Neg, std::move(source)) : source);
}

Value Values::for_variable(const Expr& expr) const {
  return expr.type() == ir::Type::Bool ? convert(lanes_->mask, vector(expr)) : vector(expr);
}

Value Values::for_array(const Expr& expr) const {
  return vector(expr.type() == ir::Type::Bool ? cast(ir::Type::Int8, expr) : expr);
}

Spread Values::spread(const Expr& memlet) const {
  const Expr& offset = memlet[0];
  const auto stride = mentions_any(offset, std::span(lanes_->varying).subspan(1))
                          ? std::nullopt
                          : stride_of(offset, lanes_->varying.front());
  const std::int64_t step = stride ? stride->as_integer().value_or(0) : 0;
  if (step == 1 || step == -1) {
    return step == 1 ? Spread::Adjacent : Spread::Reversed;
  }
  const auto is_even = [](const auto& term) { return term.second % 2 == 0; };
  const bool is_paired = step == 2 && scope_->use(memlet.name()).holds_pairs &&
                         std::ranges::all_of(linear(offset).terms, is_even);
  return is_paired ? Spread::Paired : Spread::Scattered;
}

bool Values::is_odd(const Expr& memlet) {
  return linear(memlet[0]).offset % 2 != 0;
}

Value Values::adjacent(const Expr& memlet, std::int64_t shift) const {
  Value value = scalar(memlet.with_operands({memlet[0] + shift}));
  value.type = {memlet.type() == ir::Type::Bool ? ir::Type::Int8 : memlet.type(), lanes_->count};
  return value;
}

Value Values::reversed(Value vector) const {
  std::vector<int> order(lanes_->count);
  std::iota(order.rbegin(), order.rend(), 0);
  Value other = vector;
  return shuffle(std::move(vector), std::move(other), std::move(order));
}

Value Values::load(const Expr& memlet) const {
  if (memlet.operands().empty()) {
    const Binding& binding = scope_->use(memlet.name());
    return variable(binding.variable.name, {binding.variable.type, binding.lanes});
  }
  const int count = lanes_->count;
  std::optional<Value> value;
  switch (spread(memlet)) {
  case Spread::Adjacent:
    value = adjacent(memlet);
    break;
  case Spread::Reversed:
    value = reversed(adjacent(memlet, 1 - count));
    break;
  case Spread::Paired: {
    const int phase = is_odd(memlet) ? 1 : 0;
    std::vector<int> picks(count);
    std::ranges::generate(picks, [next = phase - 2]() mutable { return next += 2; });
    value = shuffle(adjacent(memlet, -phase), adjacent(memlet, count - phase), std::move(picks));
    break;
  }
  case Spread::Scattered:
    break;
  }
  if (!value) {
    return packed(memlet);
  }
  if (memlet.type() != ir::Type::Bool) {
    return *std::move(value);
  }
  return binary(Op::Ne, *std::move(value), vector(ir::constant(0, ir::Type::Int8)));
}

} // namespace weir::codegen::loop
