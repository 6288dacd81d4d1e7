// The operations of an expression, and the one table that types and spells them.
#pragma once

#include "ir/type.hpp"

#include <span>

namespace weir::ir {

/// Operations mean what NumPy's ufuncs do. None traps, and none promotes: operands that are
/// combined have one type.
enum class Op : std::uint8_t {
  // Leaves, and the forms that have their own constructors in expr.hpp.
  Constant,
  Symbol,
  Memlet,
  Checked,
  Cast,
  // Arithmetic. Integers wrap; `//` and `%` floor, and give 0 for an integer divisor of 0.
  Neg,
  Add,
  Sub,
  Mul,
  Div,
  FloorDiv,
  Mod,
  Pow, // a negative integer exponent gives 1 / x**-n, truncated, and 0 for x = 0
  Min, // Min and Max propagate NaN
  Max,
  Abs,
  // Comparisons; `a > b` is `Lt(b, a)`.
  Eq,
  Ne,
  Lt,
  Le,
  // Logic. And, Or and Select evaluate only the operands that they need.
  Not,
  And,
  Or,
  Select,
  // Bits. A shift by a count outside [0, bits) shifts everything out.
  Invert,
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,
  ShiftRight,
  // Complex numbers.
  Complex,
  Real,
  Imag,
  Conj,
  // Elementary functions of floats and complex numbers.
  Sqrt,
  Exp,
  Log,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Sinh,
  Cosh,
  Tanh,
  Asinh,
  Acosh,
  Atanh,
  // Functions of floats alone.
  Cbrt,
  Exp2,
  Expm1,
  Log2,
  Log10,
  Log1p,
  Erf,
  Erfc,
  Floor,
  Ceil,
  Trunc,
  Rint,
  Atan2,
  Hypot,
  CopySign,
  Fmod,
};

constexpr bool is_comparison(Op op) {
  return op >= Op::Eq && op <= Op::Le;
}
/// Whether it is made by `apply`, and has an OpInfo.
constexpr bool is_ufunc(Op op) {
  return op >= Op::Neg;
}
/// A function of the math library: Sqrt, and all after it.
constexpr bool is_elementary(Op op) {
  return op >= Op::Sqrt;
}
constexpr bool is_division(Op op) {
  return op == Op::Div || op == Op::FloorDiv || op == Op::Mod;
}
constexpr bool is_complex_part(Op op) {
  return op == Op::Real || op == Op::Imag;
}
constexpr bool is_extremum(Op op) {
  return op == Op::Min || op == Op::Max;
}
/// One of the associative, commutative operations that a Wcr knows.
constexpr bool is_resolution(Op op) {
  return op == Op::Add || op == Op::Mul || is_extremum(op) || op == Op::BitAnd || op == Op::BitOr ||
         op == Op::BitXor;
}

struct OpInfo {
  /// Sets of types, as bits.
  enum Domain : std::uint8_t { Bools = 1, Integers = 2, Floats = 4, Complexes = 8 };
  enum class Result : std::uint8_t { Same, Bool, RealPart, Complex };

  Op op;
  std::string_view name;   // NumPy's name for the function: "add", "arcsin"
  std::string_view symbol; // Python's operator, if it has one: "+", "and"
  int arity;
  unsigned domain;
  Result result;
};

/// Every operation from Neg on.
std::span<const OpInfo> operations();
const OpInfo& info(Op op);
bool accepts(Op op, Type operand);
Type result_type(Op op, Type operand);

} // namespace weir::ir
