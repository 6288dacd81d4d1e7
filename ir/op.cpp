#include "ir/op.hpp"

#include <array>

namespace weir::ir {
namespace {

using enum OpInfo::Result;

constexpr unsigned bools = OpInfo::Bools;
constexpr unsigned integers = OpInfo::Integers;
constexpr unsigned floats = OpInfo::Floats;
constexpr unsigned complexes = OpInfo::Complexes;
constexpr unsigned bits = bools | integers;
constexpr unsigned reals = integers | floats;
constexpr unsigned inexact = floats | complexes;
constexpr unsigned numbers = reals | complexes;
constexpr unsigned ordered = bools | reals;
constexpr unsigned any = bools | numbers;

constexpr std::array table{
    OpInfo{Op::Neg, "negative", "-", 1, numbers, Same},
    OpInfo{Op::Add, "add", "+", 2, numbers, Same},
    OpInfo{Op::Sub, "subtract", "-", 2, numbers, Same},
    OpInfo{Op::Mul, "multiply", "*", 2, numbers, Same},
    OpInfo{Op::Div, "divide", "/", 2, inexact, Same},
    OpInfo{Op::FloorDiv, "floor_divide", "//", 2, reals, Same},
    OpInfo{Op::Mod, "remainder", "%", 2, reals, Same},
    OpInfo{Op::Pow, "power", "**", 2, numbers, Same},
    OpInfo{Op::Min, "minimum", "", 2, ordered, Same},
    OpInfo{Op::Max, "maximum", "", 2, ordered, Same},
    OpInfo{Op::Abs, "absolute", "", 1, numbers, RealPart},
    OpInfo{Op::Eq, "equal", "==", 2, any, Bool},
    OpInfo{Op::Ne, "not_equal", "!=", 2, any, Bool},
    OpInfo{Op::Lt, "less", "<", 2, ordered, Bool},
    OpInfo{Op::Le, "less_equal", "<=", 2, ordered, Bool},
    OpInfo{Op::Not, "logical_not", "not", 1, bools, Same},
    OpInfo{Op::And, "logical_and", "and", 2, bools, Same},
    OpInfo{Op::Or, "logical_or", "or", 2, bools, Same},
    OpInfo{Op::Select, "where", "", 3, any, Same},
    OpInfo{Op::Invert, "invert", "~", 1, integers, Same},
    OpInfo{Op::BitAnd, "bitwise_and", "&", 2, bits, Same},
    OpInfo{Op::BitOr, "bitwise_or", "|", 2, bits, Same},
    OpInfo{Op::BitXor, "bitwise_xor", "^", 2, bits, Same},
    OpInfo{Op::ShiftLeft, "left_shift", "<<", 2, integers, Same},
    OpInfo{Op::ShiftRight, "right_shift", ">>", 2, integers, Same},
    OpInfo{Op::Complex, "complex", "", 2, floats, Complex},
    OpInfo{Op::Real, "real", "", 1, complexes, RealPart},
    OpInfo{Op::Imag, "imag", "", 1, complexes, RealPart},
    OpInfo{Op::Conj, "conjugate", "", 1, complexes, Same},
    OpInfo{Op::Sqrt, "sqrt", "", 1, inexact, Same},
    OpInfo{Op::Exp, "exp", "", 1, inexact, Same},
    OpInfo{Op::Log, "log", "", 1, inexact, Same},
    OpInfo{Op::Sin, "sin", "", 1, inexact, Same},
    OpInfo{Op::Cos, "cos", "", 1, inexact, Same},
    OpInfo{Op::Tan, "tan", "", 1, inexact, Same},
    OpInfo{Op::Asin, "arcsin", "", 1, inexact, Same},
    OpInfo{Op::Acos, "arccos", "", 1, inexact, Same},
    OpInfo{Op::Atan, "arctan", "", 1, inexact, Same},
    OpInfo{Op::Sinh, "sinh", "", 1, inexact, Same},
    OpInfo{Op::Cosh, "cosh", "", 1, inexact, Same},
    OpInfo{Op::Tanh, "tanh", "", 1, inexact, Same},
    OpInfo{Op::Asinh, "arcsinh", "", 1, inexact, Same},
    OpInfo{Op::Acosh, "arccosh", "", 1, inexact, Same},
    OpInfo{Op::Atanh, "arctanh", "", 1, inexact, Same},
    OpInfo{Op::Cbrt, "cbrt", "", 1, floats, Same},
    OpInfo{Op::Exp2, "exp2", "", 1, floats, Same},
    OpInfo{Op::Expm1, "expm1", "", 1, floats, Same},
    OpInfo{Op::Log2, "log2", "", 1, floats, Same},
    OpInfo{Op::Log10, "log10", "", 1, floats, Same},
    OpInfo{Op::Log1p, "log1p", "", 1, floats, Same},
    OpInfo{Op::Erf, "erf", "", 1, floats, Same},
    OpInfo{Op::Erfc, "erfc", "", 1, floats, Same},
    OpInfo{Op::Floor, "floor", "", 1, floats, Same},
    OpInfo{Op::Ceil, "ceil", "", 1, floats, Same},
    OpInfo{Op::Trunc, "trunc", "", 1, floats, Same},
    OpInfo{Op::Rint, "rint", "", 1, floats, Same},
    OpInfo{Op::Atan2, "arctan2", "", 2, floats, Same},
    OpInfo{Op::Hypot, "hypot", "", 2, floats, Same},
    OpInfo{Op::CopySign, "copysign", "", 2, floats, Same},
    OpInfo{Op::Fmod, "fmod", "", 2, floats, Same},
};

constexpr std::size_t row_of(Op op) {
  return static_cast<std::size_t>(op) - static_cast<std::size_t>(Op::Neg);
}

static_assert(
    [] {
      for (std::size_t row = 0; row < table.size(); ++row) {
        if (row_of(table.at(row).op) != row) {
          return false;
        }
      }
      return true;
    }(),
    "the table follows the order of Op");

unsigned domain_of(Type type) {
  if (is_complex(type)) {
    return complexes;
  }
  if (is_float(type)) {
    return floats;
  }
  return is_integer(type) ? integers : bools;
}

} // namespace

std::span<const OpInfo> operations() {
  return table;
}

const OpInfo& info(Op op) {
  return table.at(row_of(op));
}

bool accepts(Op op, Type operand) {
  return (info(op).domain & domain_of(operand)) != 0;
}

Type result_type(Op op, Type operand) {
  switch (info(op).result) {
  case Bool:
    return Type::Bool;
  case RealPart:
    return real_type(operand);
  case Complex:
    return complex_type(operand);
  case Same:
    break;
  }
  return operand;
}

} // namespace weir::ir
