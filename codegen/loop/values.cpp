#include "codegen/loop/values.hpp"

#include "codegen/passes/support.hpp"

#include <algorithm>
#include <bit>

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
Expr cheaper(const Expr& expr) {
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
  if (!is_ufunc(expr.op()) || expr[0].type() != ir::Type::Bool) {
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

/// A cheaper operation may fold to one of its operands, which then needs its own turn. Vectors
/// depend on that: in a mask, true is less than false.
Expr reduce_strength(const Expr& expr) {
  const Expr reduced = cheaper(expr);
  return reduced == expr ? expr : reduce_strength(reduced);
}

Value zero(ir::Type element) {
  return literal(ir::Scalar::of_real(0, element));
}

Value choice(Value condition, Value then, Value otherwise) {
  std::vector<Value> operands;
  operands.push_back(std::move(condition));
  operands.push_back(std::move(then));
  operands.push_back(std::move(otherwise));
  return operation(Op::Select, std::move(operands));
}

/// Such a row is moved under a branch. With its lane off it may lie far past the array, and a mask
/// takes hundreds of cycles over a page that is not mapped.
bool has_one_decider(std::span<const int> deciders) {
  return !deciders.empty() &&
         std::ranges::count(deciders, deciders.front()) == std::ssize(deciders);
}

bool has_no_other_symbol(const Expr& expr, std::string_view symbol) {
  if (expr.op() == Op::Symbol) {
    return expr.name() == symbol;
  }
  return std::ranges::all_of(
      expr.operands(), [&](const Expr& operand) { return has_no_other_symbol(operand, symbol); });
}

} // namespace

bool is_complex_part(const Expr& expr) {
  return ir::is_complex_part(expr.op());
}

ir::Type mask_element(int bytes) {
  const int position = std::countr_zero(static_cast<unsigned>(bytes));
  return static_cast<ir::Type>(static_cast<int>(ir::Type::Int8) + position);
}

Value literal(const ir::Scalar& value) {
  return {.kind = Kind::Constant, .type = {value.type()}, .constant = value};
}

Value number(std::int64_t value) {
  return literal(ir::Scalar::of_integer(value));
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
  const Type type{first.type.element, static_cast<int>(lanes.size())};
  Value value = made_of(Kind::Shuffle, type, std::move(first));
  value.operands.push_back(std::move(second));
  value.lanes = std::move(lanes);
  return value;
}

Expr Values::in_lane(const Expr& expr, int lane) const {
  return varies(expr) ? simplify(substitute(expr, {{lanes_->varying.index(), lane}})) : expr;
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

  fits = expr.type() == ir::Type::Int64 &&
         (fits || (is_polynomial(expr.op()) && magnitude_bits(expr) < 63));
  const bool operands_fit = fits && (is_polynomial(expr.op()) || is_extremum(expr.op()));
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
    Value element = convert(value.type.element, scalar(expr, lane));
    if (lanes_->active && !expr.is_pure()) {
      element =
          choice(lane_of(*lanes_->active, lane), std::move(element), zero(value.type.element));
    }
    value.operands.push_back(std::move(element));
  }
  return is_bool ? unary(Op::Neg, std::move(value)) : value;
}

Value Values::vector(const Expr& original) const {
  const Expr expr = reduce_strength(original);
  if (!varies(expr)) {
    return broadcast(scalar(expr));
  }
  const bool is_table = expr.is_pure() && has_no_other_symbol(expr, lanes_->varying.index());
  if (is_table || is_complex_part(expr)) {
    return packed(expr);
  }
  if (expr.op() == Op::Memlet) {
    return elements(expr);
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

Value Values::where(const Expr& condition) const {
  Value mask = for_variable(condition);
  return lanes_->active ? binary(Op::BitAnd, *lanes_->active, std::move(mask)) : mask;
}

Value Values::copied(Value value, Body& out) const {
  const Value& inner = value.kind == Kind::Broadcast ? value.operands[0] : value;
  if (inner.kind == Kind::Constant) {
    return value;
  }
  Value copy = variable(scope_->fresh("v"), value.type);
  out.push_back({Declare{copy.name, std::move(value), true}});
  return copy;
}

Value Values::named(Value value, Body& out) const {
  return value.kind == Kind::Variable ? value : copied(std::move(value), out);
}

std::optional<std::int64_t> Values::stride(const Expr& memlet) const {
  return lanes_->varying.stride(memlet[0]);
}

bool Values::is_first_of_pair(const Expr& memlet) const {
  const ir::Linear form = linear(memlet[0]);
  const auto is_even = [](const auto& term) { return term.second % 2 == 0; };
  return scope_->use(memlet.name()).holds_pairs && form.offset % 2 == 0 &&
         std::ranges::all_of(form.terms, is_even);
}

Value Values::row(const Expr& memlet, int lane, int length) const {
  Value value = scalar(memlet, lane);
  if (length > 1) {
    value.type = {memlet.type() == ir::Type::Bool ? ir::Type::Int8 : memlet.type(), length};
  }
  return value;
}

Value Values::mask_for(const Value& row, std::vector<int> deciders) const {
  const ir::Type element = mask_element(ir::bytes(row.type.element));
  Value mask = convert(element, lanes_->active.value_or(Value{}));
  return deciders.empty() ? mask
                          : shuffle(std::move(mask), broadcast(zero(element)), std::move(deciders));
}

Value Values::load(Value row, std::vector<int> deciders) const {
  if (!lanes_->active) {
    return row;
  }
  const Type type = row.type;
  if (has_one_decider(deciders)) {
    return choice(lane_of(*lanes_->active, deciders.front()), std::move(row),
                  made_of(Kind::Broadcast, type, zero(type.element)));
  }
  Value mask = mask_for(row, std::move(deciders));
  Value value = made_of(Kind::MaskedLoad, type, std::move(row));
  value.operands.push_back(std::move(mask));
  return value;
}

Statement Values::store(Value row, Value value, std::vector<int> deciders, bool may_stream) const {
  if (!lanes_->active) {
    constexpr int narrowest_stream = 16;
    const bool streams = may_stream && row.type.bytes() >= narrowest_stream;
    return {Assign{std::move(row), std::move(value), streams ? lanes_->streams : std::nullopt}};
  }
  if (has_one_decider(deciders)) {
    return {If{lane_of(*lanes_->active, deciders.front()),
               {{Assign{std::move(row), std::move(value)}}},
               {}}};
  }
  Value mask = mask_for(row, std::move(deciders));
  return {MaskedStore{std::move(row), std::move(value), std::move(mask)}};
}

Statement Values::assign(const Expr& target, Value vector) const {
  Value place = elements(target);
  if (lanes_->active) {
    vector = choice(mask_for(place, {}), std::move(vector), place);
  }
  return {Assign{std::move(place), std::move(vector)}};
}

Value Values::elements(const Expr& memlet) const {
  if (memlet.operands().empty()) {
    const Binding& binding = scope_->use(memlet.name());
    return variable(binding.variable.name, {binding.variable.type, binding.lanes});
  }
  const auto loaded = loaded_.find(memlet);
  if (loaded == loaded_.end() && stride(memlet) != 1) {
    return packed(memlet);
  }
  Value value = loaded != loaded_.end() ? loaded->second : load(row(memlet, 0, lanes_->count), {});
  if (memlet.type() != ir::Type::Bool) {
    return value;
  }
  return binary(Op::Ne, std::move(value), broadcast(zero(ir::Type::Int8)));
}

} // namespace weir::codegen::loop
