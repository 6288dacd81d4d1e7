#include "ir/expr.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace weir::ir {

struct Expr::Data {
  Op op;
  Type type;
  std::vector<Expr> operands{};
  std::string name{};
  Scalar value{};
  Location location{};
  // Derived from the above.
  bool is_pure = true;
  std::size_t size = 1;
  std::size_t depth = 1;
  std::size_t operations = 0;
  NameFilter names = 0;
  std::size_t hash = 0;
};

namespace {

std::size_t mix(std::size_t seed, std::size_t value) {
  return std::rotl(seed ^ value, 23) * 0x9E3779B97F4A7C15U;
}

/// Orders constants, and tells apart just those that are not identical.
std::tuple<std::int64_t, std::uint64_t, std::uint64_t> key_of(const Scalar& value) {
  const auto bits = [](double part) {
    return std::isnan(part) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(part);
  };
  return {value.integer(), bits(value.complex().real()), bits(value.complex().imag())};
}

Expr make(Expr::Data data) {
  data.is_pure = data.op != Op::Memlet && data.op != Op::Checked;
  data.hash = mix(static_cast<std::size_t>(data.op) << 8U, static_cast<std::size_t>(data.type));
  if (data.op == Op::Constant) {
    const auto [integer, real, imag] = key_of(data.value);
    data.hash = mix(mix(mix(data.hash, integer), real), imag);
  } else if (data.op == Op::Symbol || data.op == Op::Memlet) {
    data.names = filter_of(data.name);
    data.hash = mix(data.hash, std::hash<std::string>{}(data.name));
  } else {
    data.operations = 1;
  }
  for (const Expr& operand : data.operands) {
    data.is_pure = data.is_pure && operand.is_pure();
    data.size = std::min(data.size + operand.size(), SIZE_MAX / 4); // a small DAG is a vast tree
    data.operations = std::min(data.operations + operand.operations(), data.size);
    data.depth = std::max(data.depth, operand.depth() + 1);
    data.names |= operand.names();
    data.hash = mix(data.hash, operand.hash());
  }
  return Expr(std::make_shared<const Expr::Data>(std::move(data)));
}

Type checked_result_type(Op op, const std::vector<Expr>& operands) {
  const std::size_t first = op == Op::Select ? 1 : 0;
  const bool well_typed = std::ssize(operands) == info(op).arity &&
                          accepts(op, operands.back().type()) &&
                          operands[first].type() == operands.back().type() &&
                          (op != Op::Select || operands[0].type() == Type::Bool);
  if (!well_typed) {
    std::string types;
    for (const Expr& operand : operands) {
      types += fmt::format(" {}", name(operand.type()));
    }
    throw InternalError(fmt::format("{} does not take{}", info(op).name, types));
  }
  return result_type(op, operands.back().type());
}

/// For an operation with this absorbing element and this identity.
std::optional<Expr> fold_units(const Expr& a, const Expr& b, std::optional<std::int64_t> absorbing,
                               std::int64_t identity) {
  for (const auto& [unit, other] : {std::tie(a, b), std::tie(b, a)}) {
    if (unit.as_integer() == identity) {
      return other;
    }
    if (absorbing && unit.as_integer() == absorbing && other.is_pure()) {
      return unit;
    }
  }
  return std::nullopt;
}

std::optional<Expr> fold_identity(Op op, const std::vector<Expr>& operands) {
  const Expr& a = operands.front();
  const Expr& b = operands.back();
  const auto when = [](bool condition, const Expr& result) {
    return condition ? std::optional(result) : std::nullopt;
  };
  switch (op) {
  case Op::Add:
    return fold_units(a, b, std::nullopt, 0);
  case Op::Sub:
    return when(b.as_integer() == 0, a);
  case Op::Mul:
    return fold_units(a, b, 0, 1);
  case Op::FloorDiv:
    return when(b.as_integer() == 1, a);
  case Op::And:
    return a.as_integer() == 0 ? a : fold_units(a, b, 0, 1);
  case Op::Or:
    return a.as_integer() == 1 ? a : fold_units(a, b, 1, 0);
  case Op::Select:
    if (a.op() == Op::Constant) {
      return operands[a.value().truth() ? 1 : 2];
    }
    return when(a.is_pure() && operands[1] == b, b);
  case Op::Neg:
  case Op::Not:
  case Op::Conj:
    return a.op() == op ? std::optional(a[0]) : std::nullopt;
  case Op::Real:
  case Op::Imag:
    return a.op() == Op::Complex ? std::optional(a[op == Op::Real ? 0 : 1]) : std::nullopt;
  default:
    return std::nullopt;
  }
}

/// Rebuilds `expr` from its operands' images, or returns it if none has changed.
template <class Rule>
Expr map_operands(const Expr& expr, const Rule& rule) {
  std::vector<Expr> operands;
  operands.reserve(expr.operands().size());
  for (const Expr& operand : expr.operands()) {
    operands.push_back(rule(operand));
  }
  return expr.with_operands(std::move(operands));
}

Expr substitute_where(const Expr& expr, const Substitution& values, NameFilter filter) {
  if ((expr.names() & filter) == 0) {
    return expr;
  }
  if (expr.op() == Op::Symbol) {
    const auto found = values.find(expr.name());
    return found == values.end() ? expr : found->second;
  }
  return map_operands(
      expr, [&](const Expr& operand) { return substitute_where(operand, values, filter); });
}

bool mentions_where(const Expr& expr, std::string_view name, NameFilter filter) {
  if ((expr.names() & filter) != filter) {
    return false;
  }
  return (expr.op() != Op::Checked && expr.name() == name) ||
         std::ranges::any_of(expr.operands(), [&](const Expr& operand) {
           return mentions_where(operand, name, filter);
         });
}

void add_operands(Op op, const Expr& expr, std::vector<Expr>& operands) {
  if (expr.op() != op) {
    operands.push_back(expr);
    return;
  }
  for (const Expr& operand : expr.operands()) {
    add_operands(op, operand, operands);
  }
}

} // namespace

NameFilter filter_of(std::string_view name) {
  const std::size_t hash = std::hash<std::string_view>{}(name);
  return NameFilter{1} << (hash % 64) | NameFilter{1} << (hash / 64 % 64);
}

Expr::Expr(std::int64_t value) : Expr(constant(Scalar::of_integer(value))) {}

Op Expr::op() const {
  return data_->op;
}
Type Expr::type() const {
  return data_->type;
}
const std::vector<Expr>& Expr::operands() const {
  return data_->operands;
}
const std::string& Expr::name() const {
  return data_->name;
}
const Scalar& Expr::value() const {
  return data_->value;
}
const Location& Expr::location() const {
  return data_->location;
}
bool Expr::is_pure() const {
  return data_->is_pure;
}
std::size_t Expr::size() const {
  return data_->size;
}
std::size_t Expr::depth() const {
  return data_->depth;
}
std::size_t Expr::operations() const {
  return data_->operations;
}
NameFilter Expr::names() const {
  return data_->names;
}
std::size_t Expr::hash() const {
  return data_->hash;
}

std::optional<std::int64_t> Expr::as_integer() const {
  if (op() == Op::Constant && (is_integer(type()) || type() == Type::Bool)) {
    return value().integer();
  }
  return std::nullopt;
}

Expr Expr::with_operands(std::vector<Expr> operands) const {
  const auto same = [](const Expr& a, const Expr& b) { return a.data_ == b.data_; };
  if (std::ranges::equal(operands, data_->operands, same)) {
    return *this;
  }
  switch (op()) {
  case Op::Memlet:
    return memlet(name(), type(), std::move(operands), location());
  case Op::Checked:
    return checked(operands.at(0), operands.at(1), name(), location());
  case Op::Cast:
    return cast(type(), operands.at(0));
  default:
    return ir::apply(op(), std::move(operands));
  }
}

bool Expr::operator==(const Expr& other) const {
  return hash() == other.hash() && std::is_eq(*this <=> other);
}

std::strong_ordering Expr::operator<=>(const Expr& other) const {
  if (data_ == other.data_) {
    return std::strong_ordering::equal;
  }
  const Data& a = *data_;
  const Data& b = *other.data_;
  if (const auto order = std::tie(a.op, a.type, a.name) <=> std::tie(b.op, b.type, b.name);
      std::is_neq(order)) {
    return order;
  }
  return a.op == Op::Constant ? key_of(a.value) <=> key_of(b.value) : a.operands <=> b.operands;
}

Expr constant(const Scalar& value) {
  return make({.op = Op::Constant, .type = value.type(), .value = value});
}

Expr constant(double value, Type type) {
  return constant(Scalar::of_real(value, type));
}

Expr boolean(bool value) {
  return constant(Scalar::of_bool(value));
}

Expr symbol(std::string name, Type type) {
  return make({.op = Op::Symbol, .type = type, .name = std::move(name)});
}

Expr memlet(std::string container, Type type, std::vector<Expr> indices, Location where) {
  for (const Expr& index : indices) {
    ensure(index.type() == Type::Int64, "an index is an int64");
  }
  return make({.op = Op::Memlet,
               .type = type,
               .operands = std::move(indices),
               .name = std::move(container),
               .location = std::move(where)});
}

Expr checked(Expr index, Expr extent, std::string subject, Location where) {
  ensure(index.type() == Type::Int64 && extent.type() == Type::Int64, "an index is an int64");
  return make({.op = Op::Checked,
               .type = Type::Int64,
               .operands = {std::move(index), std::move(extent)},
               .name = std::move(subject),
               .location = std::move(where)});
}

Expr cast(Type type, Expr value) {
  if (value.type() == type) {
    return value;
  }
  if (value.op() == Op::Constant) {
    return constant(convert(value.value(), type));
  }
  return make({.op = Op::Cast, .type = type, .operands = {std::move(value)}});
}

Expr apply(Op op, std::vector<Expr> operands) {
  const Type type = checked_result_type(op, operands);
  if (std::ranges::all_of(operands, [](const Expr& e) { return e.op() == Op::Constant; })) {
    std::vector<Scalar> values(operands.size());
    std::ranges::transform(operands, values.begin(), &Expr::value);
    return constant(evaluate(op, values));
  }
  if (auto folded = fold_identity(op, operands)) {
    return *std::move(folded);
  }
  return make({.op = op, .type = type, .operands = std::move(operands)});
}

Expr operator-(const Expr& a) {
  return apply(Op::Neg, {a});
}
Expr operator+(const Expr& a, const Expr& b) {
  return apply(Op::Add, {a, b});
}
Expr operator-(const Expr& a, const Expr& b) {
  return apply(Op::Sub, {a, b});
}
Expr operator*(const Expr& a, const Expr& b) {
  return apply(Op::Mul, {a, b});
}
Expr floor_div(const Expr& a, const Expr& b) {
  return apply(Op::FloorDiv, {a, b});
}
Expr ceil_div(const Expr& a, std::int64_t positive) {
  return floor_div(a + (positive - 1), positive);
}
Expr mod(const Expr& a, const Expr& b) {
  return apply(Op::Mod, {a, b});
}
Expr minimum(const Expr& a, const Expr& b) {
  return apply(Op::Min, {a, b});
}
Expr maximum(const Expr& a, const Expr& b) {
  return apply(Op::Max, {a, b});
}
Expr eq(const Expr& a, const Expr& b) {
  return apply(Op::Eq, {a, b});
}
Expr ne(const Expr& a, const Expr& b) {
  return apply(Op::Ne, {a, b});
}
Expr lt(const Expr& a, const Expr& b) {
  return apply(Op::Lt, {a, b});
}
Expr le(const Expr& a, const Expr& b) {
  return apply(Op::Le, {a, b});
}
Expr negation(const Expr& a) {
  return apply(Op::Not, {a});
}
Expr both(const Expr& a, const Expr& b) {
  return apply(Op::And, {a, b});
}
Expr either(const Expr& a, const Expr& b) {
  return apply(Op::Or, {a, b});
}
Expr in_range(const Expr& index, const Expr& extent) {
  return both(le(0, index), lt(index, extent));
}

Expr select(const Expr& condition, const Expr& then, const Expr& otherwise) {
  return apply(Op::Select, {condition, then, otherwise});
}

void for_each(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  visit(expr);
  for (const Expr& operand : expr.operands()) {
    for_each(operand, visit);
  }
}

Expr rewrite(const Expr& expr, const std::function<Expr(const Expr&)>& rule) {
  return rule(map_operands(expr, [&](const Expr& operand) { return rewrite(operand, rule); }));
}

bool mentions(const Expr& expr, std::string_view name) {
  return mentions_where(expr, name, filter_of(name));
}

bool mentions_any(const Expr& expr, std::span<const std::string> names) {
  return std::ranges::any_of(names, [&](const std::string& name) { return mentions(expr, name); });
}

bool has_pure_indices(const Expr& memlet) {
  return std::ranges::all_of(memlet.operands(), &Expr::is_pure);
}

std::vector<Expr> operands_of(Op op, const Expr& expr) {
  std::vector<Expr> operands;
  add_operands(op, expr, operands);
  return operands;
}

Expr substitute(const Expr& expr, const Substitution& values) {
  NameFilter filter = 0;
  for (const auto& [name, value] : values) {
    filter |= filter_of(name);
  }
  return substitute_where(expr, values, filter);
}

} // namespace weir::ir
