// The reference meaning of each operation, declared in scalar.hpp.
#include "ir/diagnostic.hpp"
#include "ir/scalar.hpp"

#include <algorithm>
#include <cmath>

namespace weir::ir {
namespace {

[[noreturn]] void undefined(Op op) {
  throw InternalError(std::string(info(op).name) + " has no meaning for its operands' type");
}

template <class T>
bool compare(Op op, T a, T b) {
  return op == Op::Lt ? a < b : a <= b;
}

template <class Integer>
std::uint64_t integer_power(Integer base, Integer exponent) {
  auto factor = static_cast<std::uint64_t>(base);
  if constexpr (std::is_signed_v<Integer>) {
    if (exponent < 0 && base != 1 && base != -1) {
      return 0;
    }
  }
  std::uint64_t product = 1;
  for (auto bits = static_cast<std::uint64_t>(exponent); bits != 0; bits >>= 1U) {
    product *= (bits & 1U) != 0 ? factor : 1;
    factor *= factor;
  }
  return product;
}

template <class Integer>
std::uint64_t integer_quotient(Integer a, Integer b) {
  if (b == 0) {
    return 0;
  }
  if constexpr (std::is_signed_v<Integer>) {
    return b == -1 ? -static_cast<std::uint64_t>(a)
                   : a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
  }
  return a / b;
}

/// Works on 64 bits, which the caller narrows.
template <class Integer>
std::uint64_t on_integers(Op op, Integer a, Integer b) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  switch (op) {
  case Op::Neg:
    return -x;
  case Op::Add:
    return x + y;
  case Op::Sub:
    return x - y;
  case Op::Mul:
    return x * y;
  case Op::FloorDiv:
    return integer_quotient(a, b);
  case Op::Mod:
    return b == 0 ? 0 : x - integer_quotient(a, b) * y;
  case Op::Pow:
    return integer_power(a, b);
  case Op::Min:
    return std::min(a, b);
  case Op::Max:
    return std::max(a, b);
  case Op::Abs:
    return a > 0 ? x : -x;
  case Op::Lt:
  case Op::Le:
    return compare(op, a, b);
  case Op::Not:
    return x ^ 1U;
  case Op::Invert:
    return ~x;
  case Op::And:
  case Op::BitAnd:
    return x & y;
  case Op::Or:
  case Op::BitOr:
    return x | y;
  case Op::BitXor:
    return x ^ y;
  case Op::ShiftLeft:
    return y < 64 ? x << y : 0;
  case Op::ShiftRight:
    return y < 64 ? a >> y : a >> 63 >> 1;
  default:
    undefined(op);
  }
}

template <class Float>
Float floored_remainder(Float a, Float b) {
  const Float rest = std::fmod(a, b);
  if (rest == 0) {
    return std::copysign(Float{0}, b);
  }
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

/// Agrees with `floored_remainder`, which `floor(a / b)` would not: 1 // 0.1 is 9.
template <class Float>
Float floored_quotient(Float a, Float b) {
  if (b == 0) {
    return a / b;
  }
  const Float rest = std::fmod(a, b);
  const Float whole = std::rint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
  return whole == 0 ? std::copysign(Float{0}, a / b) : whole;
}

/// The operations that the standard library spells alike for floats and complex numbers.
template <class Number>
Number on_numbers(Op op, Number a, Number b) {
  switch (op) {
  case Op::Neg:
    return -a;
  case Op::Add:
    return a + b;
  case Op::Sub:
    return a - b;
  case Op::Pow:
    return std::pow(a, b);
  case Op::Abs:
    return std::abs(a);
  case Op::Sqrt:
    return std::sqrt(a);
  case Op::Exp:
    return std::exp(a);
  case Op::Log:
    return std::log(a);
  case Op::Sin:
    return std::sin(a);
  case Op::Cos:
    return std::cos(a);
  case Op::Tan:
    return std::tan(a);
  case Op::Asin:
    return std::asin(a);
  case Op::Acos:
    return std::acos(a);
  case Op::Atan:
    return std::atan(a);
  case Op::Sinh:
    return std::sinh(a);
  case Op::Cosh:
    return std::cosh(a);
  case Op::Tanh:
    return std::tanh(a);
  case Op::Asinh:
    return std::asinh(a);
  case Op::Acosh:
    return std::acosh(a);
  case Op::Atanh:
    return std::atanh(a);
  default:
    undefined(op);
  }
}

template <class Float>
Float on_floats(Op op, Float a, Float b) {
  switch (op) {
  case Op::Mul:
    return a * b;
  case Op::Div:
    return a / b;
  case Op::FloorDiv:
    return floored_quotient(a, b);
  case Op::Mod:
    return floored_remainder(a, b);
  case Op::Min:
    return a < b || std::isnan(a) ? a : b;
  case Op::Max:
    return a > b || std::isnan(a) ? a : b;
  case Op::Lt:
  case Op::Le:
    return compare(op, a, b);
  case Op::Cbrt:
    return std::cbrt(a);
  case Op::Exp2:
    return std::exp2(a);
  case Op::Expm1:
    return std::expm1(a);
  case Op::Log2:
    return std::log2(a);
  case Op::Log10:
    return std::log10(a);
  case Op::Log1p:
    return std::log1p(a);
  case Op::Erf:
    return std::erf(a);
  case Op::Erfc:
    return std::erfc(a);
  case Op::Floor:
    return std::floor(a);
  case Op::Ceil:
    return std::ceil(a);
  case Op::Trunc:
    return std::trunc(a);
  case Op::Rint:
    return std::rint(a);
  case Op::Atan2:
    return std::atan2(a, b);
  case Op::Hypot:
    return std::hypot(a, b);
  case Op::CopySign:
    return std::copysign(a, b);
  case Op::Fmod:
    return std::fmod(a, b);
  default:
    return on_numbers(op, a, b);
  }
}

/// Smith's method, which does not overflow in squaring the divisor.
template <class Float>
std::complex<Float> complex_quotient(std::complex<Float> a, std::complex<Float> b) {
  if (b == Float{0}) {
    return {a.real() / Float{0}, a.imag() / Float{0}};
  }
  if (std::abs(b.real()) < std::abs(b.imag())) {
    return complex_quotient<Float>({a.imag(), -a.real()}, {b.imag(), -b.real()});
  }
  const Float ratio = b.imag() / b.real();
  const Float scale = b.real() + b.imag() * ratio;
  return {(a.real() + a.imag() * ratio) / scale, (a.imag() - a.real() * ratio) / scale};
}

template <class Float>
std::complex<Float> on_complexes(Op op, std::complex<Float> a, std::complex<Float> b) {
  switch (op) {
  case Op::Mul: // the library's product would recover infinities, which NumPy's does not
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  case Op::Div:
    return complex_quotient(a, b);
  case Op::Pow:
    return b == Float{0} ? Float{1} : on_numbers(op, a, b);
  case Op::Real:
    return a.real();
  case Op::Imag:
    return a.imag();
  case Op::Conj:
    return std::conj(a);
  default:
    return on_numbers(op, a, b);
  }
}

bool equal(const Scalar& a, const Scalar& b) {
  return a.integer() == b.integer() && a.complex() == b.complex();
}

} // namespace

Scalar evaluate(Op op, std::span<const Scalar> operands) {
  if (op == Op::Select) {
    return operands[operands[0].truth() ? 1 : 2];
  }
  const Scalar& a = operands.front();
  const Scalar& b = operands.back();
  if (op == Op::Eq || op == Op::Ne) {
    return Scalar::of_bool(equal(a, b) == (op == Op::Eq));
  }
  const Type type = result_type(op, a.type());
  if (op == Op::Complex) {
    return Scalar::of_complex({a.real(), b.real()}, type);
  }
  const auto of_bits = [&](std::uint64_t bits) {
    return Scalar::of_integer(static_cast<std::int64_t>(bits), type);
  };
  switch (a.type()) {
  case Type::Float32:
    return Scalar::of_real(
        on_floats(op, static_cast<float>(a.real()), static_cast<float>(b.real())), type);
  case Type::Float64:
    return Scalar::of_real(on_floats(op, a.real(), b.real()), type);
  case Type::Complex64:
    return Scalar::of_complex(
        on_complexes(op, std::complex<float>(a.complex()), std::complex<float>(b.complex())), type);
  case Type::Complex128:
    return Scalar::of_complex(on_complexes(op, a.complex(), b.complex()), type);
  case Type::UInt64:
    return of_bits(on_integers<std::uint64_t>(op, a.integer(), b.integer()));
  default:
    return of_bits(on_integers(op, a.integer(), b.integer()));
  }
}

} // namespace weir::ir
