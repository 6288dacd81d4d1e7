// NumPy's element-wise functions: the graph's operations, and those made from them.
#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/sweep.hpp"
#include "frontend/library/library.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace weir::frontend {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 20> aliases{{
    {"abs", "absolute"},
    {"true_divide", "divide"},
    {"mod", "remainder"},
    {"pow", "power"},
    {"conj", "conjugate"},
    {"bitwise_not", "invert"},
    {"bitwise_invert", "invert"},
    {"bitwise_left_shift", "left_shift"},
    {"bitwise_right_shift", "right_shift"},
    {"asin", "arcsin"},
    {"acos", "arccos"},
    {"atan", "arctan"},
    {"asinh", "arcsinh"},
    {"acosh", "arccosh"},
    {"atanh", "arctanh"},
    {"atan2", "arctan2"},
    {"around", "round"},
    {"radians", "deg2rad"},
    {"degrees", "rad2deg"},
    {"fix", "trunc"},
}};

Expr of(Op op, const Expr& x) {
  return ir::apply(op, {x});
}

Expr like(double value, const Expr& x) {
  return ir::constant(value, x.type());
}

Expr is_nan(const Expr& x) {
  return ir::ne(x, x);
}

Expr is_infinite(const Expr& x) {
  if (ir::is_complex(x.type())) {
    return ir::either(is_infinite(of(Op::Real, x)), is_infinite(of(Op::Imag, x)));
  }
  return ir::eq(of(Op::Abs, x), like(std::numeric_limits<double>::infinity(), x));
}

Expr is_finite(const Expr& x) {
  return ir::negation(ir::either(is_nan(x), is_infinite(x)));
}

Expr sign(const Expr& x) {
  const Expr zero = like(0, x);
  if (ir::is_complex(x.type())) {
    return ir::select(ir::eq(x, zero), zero,
                      ir::apply(Op::Div, {x, ir::cast(x.type(), of(Op::Abs, x))}));
  }
  return ir::select(ir::lt(zero, x), like(1, x), ir::select(ir::lt(x, zero), like(-1, x), x));
}

Expr has_sign_bit(const Expr& x) {
  return ir::lt(ir::apply(Op::CopySign, {like(1, x), x}), like(0, x));
}

Expr angle(const Expr& x) {
  const bool complex = ir::is_complex(x.type());
  return ir::apply(Op::Atan2,
                   {complex ? of(Op::Imag, x) : like(0, x), complex ? of(Op::Real, x) : x});
}

Expr reciprocal(const Expr& x) {
  const Op op = category(x.type()) >= Category::Float ? Op::Div : Op::Pow;
  return op == Op::Div ? ir::apply(op, {like(1, x), x})
                       : ir::cast(x.type(), ir::apply(op, {ir::cast(Type::Int64, x), -1}));
}

using Unary = std::function<Expr(const Expr&)>;

/// A function of one operand, which is first converted as `promoted` says.
Library::Body unary(Type (*promoted)(Type), Unary formula) {
  return [promoted, formula = std::move(formula)](const Call& call) {
    return elementwise(call.builder, call.tensors(), [&](const std::vector<Tensor>& x) {
      return formula(convert(call.builder, x[0], promoted(x[0].type())));
    });
  };
}

Type unchanged(Type type) {
  return type;
}

Type at_least_int8(Type type) {
  return type == Type::Bool ? Type::Int8 : type;
}

Library::Body scaled(double factor) {
  return unary(inexact_type, [factor](const Expr& x) { return x * like(factor, x); });
}

Library::Body logical(Op op) {
  return [op](const Call& call) {
    std::vector<Tensor> truths;
    for (const Tensor& operand : call.tensors()) {
      truths.push_back(astype(call.builder, operand, Type::Bool));
    }
    return ufunc(call.builder, op, std::move(truths));
  };
}

Library::Body swapped(Op op) {
  return
      [op](const Call& call) { return ufunc(call.builder, op, {call.tensor(1), call.tensor(0)}); };
}

/// `fmin` and `fmax`, which prefer a number to a NaN.
Library::Body ignoring_nan(Op op) {
  return [op](const Call& call) {
    Builder& builder = call.builder;
    const auto unless_nan = [&](const Tensor& x, const Tensor& other) {
      return where(builder, ufunc(builder, Op::Ne, {x, x}), other, x);
    };
    const std::vector<Tensor> x = call.tensors();
    return ufunc(builder, op, {unless_nan(x[0], x[1]), unless_nan(x[1], x[0])});
  };
}

Outcome nonzero(const Call& call) {
  const Tensor mask = astype(call.builder, call.tensor(0), Type::Bool);
  if (mask.rank() == 0) {
    call.builder.fail("only an array has positions that are not zero, but this is a number");
  }
  const auto coordinates = coordinates_of(call.builder, selection_of(call.builder, mask));
  return Tuple({coordinates.begin(), coordinates.end()});
}

Outcome where_or_nonzero(const Call& call) {
  return call.has(1) || call.has(2)
             ? where(call.builder, call.tensor(0), call.tensor(1), call.tensor(2))
             : nonzero(call);
}

Outcome clip(const Call& call) {
  Tensor result = call.tensor(0);
  const Type type = result.type();
  for (const auto& [bound, op] :
       {std::pair{1U, Op::Max}, {3U, Op::Max}, {2U, Op::Min}, {4U, Op::Min}}) {
    if (!call.has(bound)) {
      continue;
    }
    // A Python integer beyond the type's range limits nothing.
    const auto limit = exact_integer(call.tensor(bound));
    const bool beyond = limit && ir::is_integer(type) && (*limit < 0) == (op == Op::Max) &&
                        holding_type({result, call.tensor(bound)}) != type;
    result = beyond ? result : ufunc(call.builder, op, {result, call.tensor(bound)});
  }
  return astype(call.builder, result, result.type());
}

Outcome round_to_decimals(const Call& call) {
  Builder& builder = call.builder;
  const Tensor x = call.tensor(0);
  const std::int64_t decimals =
      call.has(1) ? as_constant(builder, call.arguments[1], "decimals") : 0;
  const bool is_whole = category(x) <= Category::Integer;
  if (decimals == 0 || (is_whole && decimals > 0)) {
    return is_whole ? astype(builder, x, x.type()) : ufunc(builder, Op::Rint, {x});
  }
  const Tensor scale =
      weak(ir::constant(std::pow(10.0, std::abs(static_cast<double>(decimals))), Type::Float64));
  const Tensor rounded =
      ufunc(builder, Op::Rint, {ufunc(builder, decimals > 0 ? Op::Mul : Op::Div, {x, scale})});
  return astype(builder, ufunc(builder, decimals > 0 ? Op::Div : Op::Mul, {rounded, scale}),
                x.type());
}

void add_operations(Library& library) {
  for (const ir::OpInfo& info : ir::operations()) {
    const Op op = info.op;
    if (op == Op::Select || op == Op::Complex || op == Op::Erf || op == Op::Erfc) {
      continue;
    }
    Library::Body body = [op](const Call& call) { return ufunc(call.builder, op, call.tensors()); };
    if (info.domain == ir::OpInfo::Bools) {
      body = logical(op);
    } else if (ir::is_complex_part(op)) {
      body = [op](const Call& call) { return complex_part(op, call.tensor(0)); };
    }
    library.add_ufunc(std::string(info.name), info.arity, body);
  }
}

} // namespace

void add_elementwise(Library& library) {
  add_operations(library);
  library.add_ufunc("greater", 2, swapped(Op::Lt));
  library.add_ufunc("greater_equal", 2, swapped(Op::Le));
  library.add_ufunc("logical_xor", 2, logical(Op::BitXor));
  library.add_ufunc("fmin", 2, ignoring_nan(Op::Min));
  library.add_ufunc("fmax", 2, ignoring_nan(Op::Max));
  library.add_ufunc("positive", 1, unary(unchanged, std::identity{}));
  library.add_ufunc("sign", 1, unary(unchanged, sign));
  library.add_ufunc("reciprocal", 1, unary(at_least_int8, reciprocal));
  library.add_ufunc("isnan", 1, unary(inexact_type, is_nan));
  library.add_ufunc("isinf", 1, unary(inexact_type, is_infinite));
  library.add_ufunc("isfinite", 1, unary(inexact_type, is_finite));
  library.add("numpy.angle", "z", unary(inexact_type, angle));
  library.add_ufunc("fabs", 1, unary(inexact_type, [](const Expr& x) { return of(Op::Abs, x); }));
  library.add_ufunc("deg2rad", 1, scaled(std::numbers::pi / 180));
  library.add_ufunc("rad2deg", 1, scaled(180 / std::numbers::pi));
  library.add_ufunc("square", 1, unary(at_least_int8, [](const Expr& x) { return x * x; }));
  library.add_ufunc("signbit", 1, unary(inexact_type, has_sign_bit));
  library.add("numpy.where", "condition x? y?", where_or_nonzero);
  library.add("numpy.nonzero", "a", nonzero);
  library.add("numpy.clip", "a a_min? a_max? * min? max?", clip);
  library.add("numpy.round", "a decimals?", round_to_decimals);
  for (const auto& [name, original] : aliases) {
    library.alias(fmt::format("numpy.{}", name), fmt::format("numpy.{}", original));
  }
}

} // namespace weir::frontend
