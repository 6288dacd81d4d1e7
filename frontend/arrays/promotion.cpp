#include "frontend/arrays/promotion.hpp"

#include <algorithm>
#include <array>

namespace weir::frontend {
namespace {

bool holds(Type type, WideInteger value) {
  return !ir::is_integer(type) || (value >= lowest(type) && value <= highest(type));
}

bool fits(const Tensor& tensor, Type type) {
  return holds(type, exact_integer(tensor).value_or(0));
}

Type default_type(Category kind) {
  constexpr std::array types{Type::Bool, Type::Int64, Type::Float64, Type::Complex128};
  return types.at(static_cast<std::size_t>(kind));
}

} // namespace

WideInteger highest(Type integer) {
  return (WideInteger{1} << (8 * ir::bytes(integer) - (ir::is_signed(integer) ? 1 : 0))) - 1;
}

WideInteger lowest(Type integer) {
  return ir::is_signed(integer) ? -highest(integer) - 1 : 0;
}

Category category(Type type) {
  if (ir::is_complex(type)) {
    return Category::Complex;
  }
  if (ir::is_float(type)) {
    return Category::Float;
  }
  return ir::is_integer(type) ? Category::Integer : Category::Bool;
}

Category category(const Tensor& tensor) {
  return tensor.wide ? Category::Integer : category(tensor.type());
}

bool all_weak(const std::vector<Tensor>& operands) {
  return std::ranges::all_of(operands, &Tensor::is_weak);
}

Type common_type(const std::vector<Tensor>& operands) {
  Type strong = Type::Bool;
  Category weakest = Category::Bool;
  bool has_uint64 = false;
  for (const Tensor& operand : operands) {
    has_uint64 = has_uint64 || operand.type() == Type::UInt64;
    if (operand.is_weak()) {
      weakest = std::max(weakest, category(operand));
    } else {
      strong = ir::promote(strong, operand.type());
    }
  }
  if (weakest <= category(strong)) {
    return strong;
  }
  if (weakest == Category::Integer && has_uint64) {
    return Type::UInt64;
  }
  return ir::is_float(strong) ? ir::complex_type(strong) : default_type(weakest);
}

Type holding_type(const std::vector<Tensor>& operands) {
  Type type = common_type(operands);
  for (const Tensor& operand : operands) {
    type = fits(operand, type) ? type : ir::promote(type, operand.type());
  }
  return type;
}

std::optional<WideInteger> exact_integer(const Tensor& tensor) {
  const auto bits = tensor.element.as_integer();
  if (!bits || !tensor.is_weak()) {
    return tensor.wide;
  }
  return tensor.type() == Type::UInt64 ? WideInteger{static_cast<std::uint64_t>(*bits)} : *bits;
}

Tensor python_integer(WideInteger value) {
  for (const Type type : {Type::Int64, Type::UInt64}) {
    if (holds(type, value)) {
      return weak(ir::constant(ir::Scalar::of_integer(static_cast<std::int64_t>(value), type)));
    }
  }
  return {ir::constant(static_cast<double>(value), Type::Float64), Tensor::Kind::Weak, {}, value};
}

Expr convert(const Builder& builder, const Tensor& tensor, Type type) {
  if (ir::is_complex(tensor.type()) && !ir::is_complex(type) && type != Type::Bool) {
    builder.fail("cannot convert {} to {}, which would drop the imaginary part; write `.real`",
                 ir::name(tensor.type()), ir::name(type));
  }
  if (tensor.wide && ir::is_integer(type)) {
    builder.fail("the integer {} does not fit in 64 bits", *tensor.wide);
  }
  if (type == Type::Bool && tensor.type() != type) {
    return ir::ne(tensor.element, ir::constant(0, tensor.type()));
  }
  return ir::cast(type, tensor.element);
}

Expr adopt(const Builder& builder, const Tensor& tensor, Type type) {
  if (!fits(tensor, type)) {
    builder.fail("the integer {} is out of range for {}", exact_integer(tensor).value_or(0),
                 ir::name(type));
  }
  return convert(builder, tensor, type);
}

} // namespace weir::frontend
