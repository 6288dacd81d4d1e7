#include "frontend/arrays/arithmetic.hpp"

#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/reshape.hpp"
#include "frontend/arrays/store.hpp"

#include <algorithm>
#include <numbers>

namespace weir::frontend {
namespace {

std::optional<WideInteger> product(WideInteger a, WideInteger b) {
  constexpr double largest = 0x1p126;
  if (std::abs(static_cast<double>(a) * static_cast<double>(b)) >= largest) {
    return std::nullopt;
  }
  return a * b;
}

std::optional<WideInteger> power(WideInteger base, WideInteger exponent) {
  if (exponent <= 1) {
    return exponent == 1 ? base : 1;
  }
  const auto square = product(base, base);
  const auto even = square ? power(*square, exponent / 2) : std::nullopt;
  return even && exponent % 2 == 1 ? product(*even, base) : even;
}

/// Python's integers do not overflow, and `2**64 - 1` is a common way to write a constant.
std::optional<Tensor> fold_exactly(const Builder& builder, Op op,
                                   const std::vector<Tensor>& operands) {
  const auto a = exact_integer(operands.front());
  const auto b = exact_integer(operands.back());
  if (!a || !b) {
    return std::nullopt;
  }
  std::optional<WideInteger> result;
  if (op == Op::Neg) {
    result = -*a;
  } else if (op == Op::Add || op == Op::Sub) {
    result = product(op == Op::Add ? *a + *b : *a - *b, 1);
  } else if (op == Op::Mul) {
    result = product(*a, *b);
  } else if (op == Op::Pow && *b >= 0) {
    result = power(*a, *b);
  } else if (op == Op::ShiftLeft && *b >= 0) {
    const auto scale = power(2, *b);
    result = scale ? product(*a, *scale) : std::nullopt;
  } else {
    return std::nullopt;
  }
  if (!result) {
    builder.fail("this integer is too large; write it as a float");
  }
  return python_integer(*result);
}

/// Integers compare by value, whatever their types.
Expr compare_integers(Op op, const Expr& a, const Expr& b) {
  const Type type = ir::promote(a.type(), b.type());
  if (ir::is_integer(type)) {
    return ir::apply(op, {ir::cast(type, a), ir::cast(type, b)});
  }
  const bool left_is_signed = ir::is_signed(a.type());
  const Expr& is_signed = left_is_signed ? a : b;
  const bool if_negative = op == Op::Ne || (op != Op::Eq && left_is_signed);
  return ir::select(ir::lt(is_signed, ir::constant(0, is_signed.type())), ir::boolean(if_negative),
                    ir::apply(op, {ir::cast(Type::UInt64, a), ir::cast(Type::UInt64, b)}));
}

/// What the graph lacks for complex numbers, from what it has.
std::optional<Expr> complex_function(Op op, const Expr& z) {
  const auto number = [&](double value) { return ir::constant(value, z.type()); };
  const auto call = [](Op function, const Expr& x) { return ir::apply(function, {x}); };
  const Expr x = call(Op::Real, z);
  const Expr y = call(Op::Imag, z);
  switch (op) {
  case Op::Exp2:
    return call(Op::Exp, z * number(std::numbers::ln2));
  case Op::Log2:
  case Op::Log10: {
    const Expr log = call(Op::Log, z);
    const Expr scale =
        ir::constant(op == Op::Log2 ? std::numbers::log2e : std::numbers::log10e, x.type());
    return ir::apply(Op::Complex, {call(Op::Real, log) * scale, call(Op::Imag, log) * scale});
  }
  case Op::Log1p:
    return call(Op::Log, z + number(1));
  case Op::Expm1: {
    const Expr sine = call(Op::Sin, y * ir::constant(0.5, y.type()));
    return ir::apply(Op::Complex, {call(Op::Expm1, x) * call(Op::Cos, y) - (sine + sine) * sine,
                                   call(Op::Exp, x) * call(Op::Sin, y)});
  }
  case Op::Rint:
    return ir::apply(Op::Complex, {call(op, x), call(op, y)});
  default:
    return std::nullopt;
  }
}

/// C's remainder, which has the sign of the dividend.
Expr truncated_remainder(const Expr& a, const Expr& b) {
  const Expr zero = ir::constant(0, a.type());
  const Expr floored = ir::mod(a, b);
  const Expr differs = ir::both(ir::ne(floored, zero), ir::ne(ir::lt(a, zero), ir::lt(b, zero)));
  return ir::select(differs, floored - b, floored);
}

bool is_identity(Op op, Type type) {
  const bool rounds = op == Op::Floor || op == Op::Ceil || op == Op::Trunc;
  return (rounds && category(type) <= Category::Integer) || (op == Op::Abs && type == Type::Bool) ||
         (op == Op::Conj && !ir::is_complex(type) && type != Type::Bool);
}

/// The type to which the operands are converted.
Type operand_type(Op op, const std::vector<Tensor>& operands, bool weak) {
  Type type = common_type(operands);
  if (type == Type::Bool && weak && !ir::accepts(op, type)) {
    type = Type::Int64;
  }
  if (category(type) >= Category::Float || is_identity(op, type)) {
    return type;
  }
  if (op == Op::Div) {
    return Type::Float64;
  }
  if (ir::is_elementary(op) && op != Op::Fmod) {
    return inexact_type(type);
  }
  const bool as_int8 = !ir::accepts(on_bools(op), type) && op != Op::Neg && op != Op::Sub;
  return type == Type::Bool && as_int8 ? Type::Int8 : type;
}

Expr apply_to_one_type(const Builder& builder, Op op, const std::vector<Expr>& operands) {
  const Expr& a = operands.front();
  const Expr& b = operands.back();
  const Type type = a.type();
  if (is_identity(op, type)) {
    return a;
  }
  if (op == Op::Pow && b == ir::constant(2, type)) {
    return a * a;
  }
  if (op == Op::Fmod && ir::is_integer(type)) {
    return truncated_remainder(a, b);
  }
  if (const Op actual = type == Type::Bool ? on_bools(op) : op; ir::accepts(actual, type)) {
    return ir::apply(actual, operands);
  }
  if (const auto derived = ir::is_complex(type) ? complex_function(op, a) : std::nullopt) {
    return *derived;
  }
  const ir::OpInfo& info = ir::info(op);
  builder.fail("'{}' is not defined for {}", info.symbol.empty() ? info.name : info.symbol,
               ir::name(type));
}

/// An integer to a negative power is a float in Python, and an error in NumPy.
void settle_exponent(Builder& builder, std::vector<Tensor>& operands, bool weak) {
  Tensor& exponent = operands.back();
  if (category(common_type(operands)) != Category::Integer || !ir::is_signed(exponent.type())) {
    return;
  }
  const std::string message =
      "an integer cannot be raised to a negative power; make the base a float";
  const bool is_negative = exponent.element.as_integer().value_or(0) < 0;
  if (is_negative && weak) {
    exponent.element = ir::cast(Type::Float64, exponent.element);
  } else if (is_negative) {
    builder.fail("{}", message);
  } else if (weak) {
    builder.check(ir::le(0, exponent.element), message);
  }
}

Tensor compute(Builder& builder, Op op, std::vector<Tensor> operands, bool weak) {
  if (op == Op::Pow) {
    settle_exponent(builder, operands, weak);
  }
  const Type type = operand_type(op, operands, weak);
  const bool are_integers = std::ranges::all_of(
      operands, [](const Tensor& operand) { return ir::is_integer(operand.type()); });
  return elementwise(builder, std::move(operands), [&](const std::vector<Tensor>& elements) {
    const bool exactly = is_comparison(op) && are_integers;
    if (exactly && (holding_type(elements) != type || !ir::is_integer(type) ||
                    std::ranges::any_of(elements, [](const Tensor& element) {
                      return element.is_weak() && !exact_integer(element);
                    }))) {
      return compare_integers(op, elements[0].element, elements[1].element);
    }
    const Type actual = is_comparison(op) ? holding_type(elements) : type;
    std::vector<Expr> converted;
    converted.reserve(elements.size());
    for (const Tensor& element : elements) {
      converted.push_back(adopt(builder, element, actual));
    }
    return apply_to_one_type(builder, op, converted);
  });
}

} // namespace

Tensor elementwise(Builder& builder, std::vector<Tensor> operands, const Formula& formula) {
  builder.spend();
  Shape shape = common_shape(builder, operands);
  const auto long_axes = [](const Shape& extents) {
    return std::ssize(extents) - std::ranges::count(extents, Expr(1));
  };
  const bool ordered = std::ranges::all_of(
      operands, [&](const Tensor& operand) { return is_in_c_order(builder, operand); });
  for (Tensor& operand : operands) {
    const bool repeats = long_axes(operand.shape) < long_axes(shape);
    if (is_large(operand.element) || (repeats && !is_cheap(operand.element))) {
      operand = materialise(builder, operand, {});
    }
    operand.element = broadcast_element(operand);
    operand.shape.clear();
  }
  return {formula(operands), Tensor::Kind::Computed, std::move(shape), {}, ordered};
}

Tensor operate(Builder& builder, Op op, std::vector<Tensor> operands) {
  if (auto folded = fold_exactly(builder, op, operands)) {
    return *std::move(folded);
  }
  const bool weak = all_weak(operands);
  Tensor result = compute(builder, op, std::move(operands), weak);
  result.kind = weak ? Tensor::Kind::Weak : result.kind;
  return result;
}

Tensor ufunc(Builder& builder, Op op, std::vector<Tensor> operands) {
  return compute(builder, op, std::move(operands), false);
}

Tensor astype(Builder& builder, const Tensor& tensor, Type type) {
  return elementwise(builder, {tensor}, [&](const std::vector<Tensor>& elements) {
    return convert(builder, elements[0], type);
  });
}

Tensor where(Builder& builder, const Tensor& condition, const Tensor& then,
             const Tensor& otherwise) {
  const Type type = common_type({then, otherwise});
  return elementwise(builder, {condition, then, otherwise}, [&](const std::vector<Tensor>& all) {
    return ir::select(convert(builder, all[0], Type::Bool), convert(builder, all[1], type),
                      convert(builder, all[2], type));
  });
}

Tensor complex_part(Op part, const Tensor& tensor) {
  if (ir::is_complex(tensor.type())) {
    return {ir::apply(part, {tensor.element}), tensor.kind, tensor.shape};
  }
  const auto kind = tensor.is_weak() ? tensor.kind : Tensor::Kind::Computed;
  return part == Op::Real ? tensor : Tensor{ir::constant(0, tensor.type()), kind, tensor.shape};
}

Type inexact_type(Type type) {
  return ir::promote(type, Type::Float32);
}

Op on_bools(Op op) {
  switch (op) {
  case Op::Add:
    return Op::BitOr;
  case Op::Mul:
    return Op::BitAnd;
  case Op::Invert:
    return Op::Not;
  default:
    return op;
  }
}

} // namespace weir::frontend
