#include "codegen/passes/split_complex.hpp"

#include <cmath>

namespace weir::codegen {

using namespace ir;

namespace {

bool is_zero(const Expr& expr) {
  return expr.op() == Op::Constant && !expr.value().truth();
}

Expr zero_like(const Expr& expr) {
  return constant(0, expr.type());
}

Expr divide(const Expr& a, const Expr& b) {
  return apply(Op::Div, {a, b});
}

/// `a * b`, or nothing if a factor is known to be zero.
std::optional<Expr> term(const Expr& a, const Expr& b) {
  return is_zero(a) || is_zero(b) ? std::nullopt : std::optional(a * b);
}

/// Powers up to this are products, which stay within the rounding error allowed.
constexpr int highest_product = 4;

std::optional<int> small_exponent(const Expr& exponent) {
  if (exponent.op() != Op::Constant) {
    return std::nullopt;
  }
  const std::complex<double> value = exponent.value().complex();
  const bool is_small = value.imag() == 0 && value.real() >= 1 && value.real() <= highest_product &&
                        value.real() == std::floor(value.real());
  return is_small ? std::optional(static_cast<int>(value.real())) : std::nullopt;
}

} // namespace

Expr ComplexSplitter::with_real_operands(const Expr& expr) {
  std::vector<Expr> operands;
  for (const Expr& operand : expr.operands()) {
    operands.push_back(real(operand));
  }
  return expr.with_operands(std::move(operands));
}

Expr ComplexSplitter::real(const Expr& expr) {
  if (expr.op() == Op::Symbol || expr.op() == Op::Memlet) {
    return leaf_(with_real_operands(expr), 0);
  }
  if (!expr.operands().empty() && is_complex(expr[0].type())) {
    return from_complex(expr);
  }
  if (const auto count = expr.op() == Op::Pow ? small_exponent(expr[1]) : std::nullopt) {
    const Expr base = share_(real(expr[0]));
    Expr result = base;
    for (int factors = 1; factors < *count; ++factors) {
      result = result * base;
    }
    return result;
  }
  return with_real_operands(expr);
}

Expr ComplexSplitter::from_complex(const Expr& expr) {
  const Parts a = parts(expr[0]);
  switch (expr.op()) {
  case Op::Real:
    return a.re;
  case Op::Imag:
    return a.im;
  case Op::Abs:
    return apply(Op::Hypot, {a.re, a.im});
  case Op::Cast:
    return expr.type() == Type::Bool ? either(cast(Type::Bool, a.re), cast(Type::Bool, a.im))
                                     : cast(expr.type(), a.re);
  default:
    const Parts b = parts(expr[1]);
    return expr.op() == Op::Eq ? both(eq(a.re, b.re), eq(a.im, b.im))
                               : either(ne(a.re, b.re), ne(a.im, b.im));
  }
}

Parts ComplexSplitter::parts(const Expr& expr) {
  const Type type = real_type(expr.type());
  switch (expr.op()) {
  case Op::Constant:
    return {apply(Op::Real, {expr}), apply(Op::Imag, {expr})};
  case Op::Symbol:
  case Op::Memlet: {
    const Expr leaf = with_real_operands(expr);
    return {leaf_(leaf, 0), leaf_(leaf, 1)};
  }
  case Op::Complex:
    return {real(expr[0]), real(expr[1])};
  case Op::Select: {
    const Expr condition = share_(real(expr[0]));
    const Parts a = parts(expr[1]);
    const Parts b = parts(expr[2]);
    return {select(condition, a.re, b.re), select(condition, a.im, b.im)};
  }
  default:
    break;
  }
  if (!is_complex(expr[0].type())) {
    return {cast(type, real(expr[0])), constant(0, type)};
  }

  const Parts a = parts(expr[0]);
  switch (expr.op()) {
  case Op::Cast:
    return {cast(type, a.re), cast(type, a.im)};
  case Op::Neg:
    return {-a.re, -a.im};
  case Op::Conj:
    return {a.re, -a.im};
  case Op::Add:
  case Op::Sub: {
    const Parts b = parts(expr[1]);
    return {apply(expr.op(), {a.re, b.re}), apply(expr.op(), {a.im, b.im})};
  }
  case Op::Mul:
    return product(a, parts(expr[1]));
  case Op::Div:
    return quotient(a, parts(expr[1]));
  case Op::Pow:
    return power(a, expr[1]);
  case Op::Exp:
    return exponential(a);
  default:
    return library_call(expr.op(), {a});
  }
}

Parts ComplexSplitter::shared(const Parts& parts) {
  return {share_(parts.re), share_(parts.im)};
}

Parts ComplexSplitter::product(const Parts& a, const Parts& b) {
  const Parts x = shared(a);
  const Parts y = shared(b);
  const auto is_nought = [](const Parts& z) { return is_zero(z.re) && is_zero(z.im); };
  if (is_nought(x) || is_nought(y)) { // skipping every term would turn 0 * inf into 0
    return {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
  }
  const auto combine = [&](const std::optional<Expr>& first, Op op,
                           const std::optional<Expr>& second) {
    if (!second) {
      return first.value_or(zero_like(x.re));
    }
    if (!first) {
      return op == Op::Sub ? -*second : *second;
    }
    return apply(op, {*first, *second});
  };
  return {combine(term(x.re, y.re), Op::Sub, term(x.im, y.im)),
          combine(term(x.re, y.im), Op::Add, term(x.im, y.re))};
}

/// Smith's method without its branch: turning both numbers by -i leaves the quotient as it is.
Parts ComplexSplitter::quotient(const Parts& a, const Parts& b) {
  const Parts y = shared(b);
  if (is_zero(y.im)) {
    return {divide(a.re, y.re), divide(a.im, y.re)};
  }
  const Parts x = shared(a);
  const Expr turn = share_(lt(apply(Op::Abs, {y.re}), apply(Op::Abs, {y.im})));
  const auto turned = [&](const Parts& z) {
    return shared({select(turn, z.im, z.re), select(turn, -z.re, z.im)});
  };
  const Parts top = turned(x);
  const Parts bottom = turned(y);
  const Expr zero = zero_like(y.re);
  const Expr ratio = share_(select(eq(bottom.im, zero), zero, divide(bottom.im, bottom.re)));
  const Expr scale = share_(bottom.re + bottom.im * ratio);
  return {divide(top.re + top.im * ratio, scale), divide(top.im - top.re * ratio, scale)};
}

Parts ComplexSplitter::power(const Parts& base, const Expr& exponent) {
  const Parts z = shared(base);
  if (const auto count = small_exponent(exponent)) {
    Parts result = z;
    for (int factors = 1; factors < *count; ++factors) {
      result = product(result, z);
    }
    return result;
  }
  const Parts w = shared(parts(exponent));
  const Parts general = library_call(Op::Pow, {z, w});
  const Expr zero = zero_like(z.re);
  const Expr is_one = both(eq(w.re, zero), eq(w.im, zero));
  return {select(is_one, constant(1, zero.type()), general.re), select(is_one, zero, general.im)};
}

Parts ComplexSplitter::exponential(const Parts& z) {
  const Expr angle = share_(z.im);
  Parts unit{apply(Op::Cos, {angle}), apply(Op::Sin, {angle})};
  if (is_zero(z.re)) {
    return unit;
  }
  const Expr radius = share_(apply(Op::Exp, {z.re}));
  return {radius * unit.re, select(eq(angle, zero_like(angle)), angle, radius * unit.im)};
}

Parts ComplexSplitter::library_call(Op op, const std::vector<Parts>& operands) {
  std::vector<Expr> numbers;
  for (const Parts& operand : operands) {
    const Parts z = shared(operand);
    numbers.push_back(apply(Op::Complex, {z.re, z.im}));
  }
  const Expr call = apply(op, std::move(numbers));
  return {apply(Op::Real, {call}), apply(Op::Imag, {call})};
}

} // namespace weir::codegen
