#include "ir/analysis/affine/polynomial.hpp"

#include <algorithm>

namespace weir::ir::affine {
namespace {

// Sizes and loop indices count things in memory or in time, so modest multiples of them fit in an
// int64. Past these limits the arithmetic is more likely a hash, which is meant to wrap.
constexpr std::int64_t max_constant = std::int64_t{1} << 56;
constexpr int coefficient_bits = 30;
constexpr std::size_t max_degree = 4;
constexpr std::size_t max_terms = 64;

using Maybe = std::optional<Polynomial>;

Polynomial number(std::int64_t value) {
  return value == 0 ? Polynomial{} : Polynomial{.terms = {{Monomial{}, value}}};
}

/// Adds `a * b * monomial`, or returns false if that would pass a limit.
bool add_term(Polynomial& sum, const Monomial& monomial, std::int64_t a, std::int64_t b) {
  const std::int64_t limit = monomial.empty() ? max_constant : std::int64_t{1} << coefficient_bits;
  std::int64_t& coefficient = sum.terms[monomial];
  std::int64_t addend = 0;
  if (__builtin_mul_overflow(a, b, &addend) ||
      __builtin_add_overflow(coefficient, addend, &coefficient) || coefficient > limit ||
      coefficient < -limit) {
    return false;
  }
  if (coefficient == 0) {
    sum.terms.erase(monomial);
  }
  return sum.terms.size() <= max_terms;
}

/// A wild value may be moved by an ordinary one, since that wraps only at the very ends of int64.
Maybe add(Polynomial a, const Polynomial& b, std::int64_t sign) {
  if (a.wild && b.wild) {
    return std::nullopt;
  }
  a.wild = a.wild || b.wild;
  for (const auto& [monomial, coefficient] : b.terms) {
    if (!add_term(a, monomial, coefficient, sign)) {
      return std::nullopt;
    }
  }
  return a;
}

/// Trusts the products that flatten an index: one variable times a few sizes.
Maybe multiply(const Program& program, const Polynomial& a, const Polynomial& b) {
  if (a.wild || b.wild) {
    return std::nullopt;
  }
  const auto varies = [&](const Expr& factor) { return !is_of_sizes(program, factor); };
  Polynomial product;
  for (const auto& [left, left_scale] : a.terms) {
    for (const auto& [right, right_scale] : b.terms) {
      Monomial factors;
      std::ranges::merge(left, right, std::back_inserter(factors));
      const bool trusted = factors.size() < 2 || (factors.size() <= max_degree &&
                                                  std::ranges::count_if(factors, varies) <= 1);
      if (!trusted || !add_term(product, factors, left_scale, right_scale)) {
        return std::nullopt;
      }
    }
  }
  return product;
}

Maybe power(const Program& program, const Expr& base, std::int64_t exponent) {
  if (exponent < 0 || exponent > std::int64_t{max_degree}) {
    return std::nullopt;
  }
  const Polynomial factor = expand(program, base);
  Maybe result = number(1);
  for (std::int64_t i = 0; result && i < exponent; ++i) {
    result = multiply(program, *result, factor);
  }
  return result;
}

Maybe arithmetic(const Program& program, const Expr& expr) {
  const auto operand = [&](std::size_t position) { return expand(program, expr[position]); };
  switch (expr.op()) {
  case Op::Constant: {
    const auto value = modest_constant(expr);
    return value ? Maybe(number(*value)) : std::nullopt;
  }
  case Op::Neg:
    return add({}, operand(0), -1);
  case Op::Add:
    return add(operand(0), operand(1), 1);
  case Op::Sub:
    return add(operand(0), operand(1), -1);
  case Op::Mul:
    return multiply(program, operand(0), operand(1));
  case Op::Pow:
    return power(program, expr[0], expr[1].as_integer().value_or(-1));
  case Op::ShiftLeft: {
    const std::int64_t count = expr[1].as_integer().value_or(-1);
    return count >= 0 && count <= coefficient_bits
               ? multiply(program, operand(0), number(std::int64_t{1} << count))
               : std::nullopt;
  }
  default:
    return std::nullopt;
  }
}

bool is_wild(const Program& program, const Expr& factor) {
  const auto wild = [&](std::size_t position) { return expand(program, factor[position]).wild; };
  const auto is_mask = [](const Expr& operand) { return modest_constant(operand) >= 0; };
  switch (factor.op()) {
  case Op::Symbol:
  case Op::Checked:
    return false;
  case Op::Cast:
    return !is_narrow(factor[0].type());
  case Op::Mod:
    return wild(1);
  case Op::BitAnd:
    return std::ranges::none_of(factor.operands(), is_mask);
  case Op::FloorDiv:
  case Op::ShiftRight:
  case Op::Abs:
    return wild(0);
  case Op::Min:
  case Op::Max:
    return wild(0) || wild(1);
  case Op::Select:
    return wild(1) || wild(2);
  case Op::Pow:
  case Op::ShiftLeft:
    return !is_of_sizes(program, factor);
  default:
    return true;
  }
}

} // namespace

Polynomial expand(const Program& program, const Expr& expr) {
  // Data does reach the ends of int64.
  if (Maybe result = arithmetic(program, expr); result && (expr.is_pure() || !result->wild)) {
    return *std::move(result);
  }
  return {.terms = {{Monomial{expr}, 1}}, .wild = is_wild(program, expr)};
}

bool is_of_sizes(const Program& program, const Expr& expr) {
  if (expr.op() == Op::Symbol) {
    return std::ranges::find(program.sizes, expr.name()) != program.sizes.end();
  }
  return expr.is_pure() && std::ranges::all_of(expr.operands(), [&](const Expr& operand) {
           return is_of_sizes(program, operand);
         });
}

bool is_narrow(Type type) {
  return type == Type::Bool || (is_integer(type) && bytes(type) < bytes(Type::Int64));
}

std::optional<std::int64_t> modest_constant(const Expr& expr) {
  const auto value = expr.as_integer();
  return value && *value <= max_constant && *value >= -max_constant ? value : std::nullopt;
}

} // namespace weir::ir::affine
