// The math and cmath modules: NumPy's functions on Python's own numbers. Also the constants.
#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/promotion.hpp"
#include "frontend/library/library.hpp"

#include <array>
#include <limits>
#include <numbers>

namespace weir::frontend {
namespace {

constexpr std::array in_both{"sqrt",  "exp",   "log10", "sin",   "cos",   "tan",
                             "asin",  "acos",  "atan",  "sinh",  "cosh",  "tanh",
                             "asinh", "acosh", "atanh", "isnan", "isinf", "isfinite"};
constexpr std::array real_only{"cbrt",  "exp2", "expm1",   "log2",
                               "log1p", "fabs", "degrees", "radians"};
constexpr std::array binary{"atan2", "copysign", "fmod", "pow"};

constexpr std::array<std::pair<const char*, double>, 4> constants{{
    {"pi", std::numbers::pi},
    {"e", std::numbers::e},
    {"inf", std::numeric_limits<double>::infinity()},
    {"nan", std::numeric_limits<double>::quiet_NaN()},
}};

Tensor number(Builder& builder, const Value& value, Type type) {
  const Tensor tensor = as_tensor(builder, value);
  if (tensor.rank() > 0) {
    builder.fail("math and cmath take numbers, not arrays; write `np.` instead");
  }
  return weak(convert(builder, tensor, type));
}

Library::Body from_numpy(const std::string& name, Type type) {
  return [path = "numpy." + name, type](const Call& call) {
    Arguments arguments;
    for (const Value& argument : call.arguments) {
      arguments.values.emplace_back(number(call.builder, argument, type));
    }
    const Value result = force(call.builder, call_library(call.builder, path, arguments, {}));
    return weak(as_tensor(call.builder, result).element);
  };
}

Library::Body of_real(Op op) {
  return [op](const Call& call) {
    return operate(call.builder, op, {number(call.builder, call.arguments[0], Type::Float64)});
  };
}

Library::Body to_integer(Op op) {
  return [op](const Call& call) {
    const Type type = ir::is_integer(call.tensor(0).type()) ? Type::Int64 : Type::Float64;
    const Tensor rounded =
        operate(call.builder, op, {number(call.builder, call.arguments[0], type)});
    return weak(ir::cast(Type::Int64, rounded.element));
  };
}

Library::Body logarithm(Type type) {
  return [type](const Call& call) {
    const auto log = [&](std::size_t i) {
      return operate(call.builder, Op::Log, {number(call.builder, call.arguments[i], type)});
    };
    return call.has(1) ? operate(call.builder, Op::Div, {log(0), log(1)}) : log(0);
  };
}

Outcome norm(const Call& call) {
  std::optional<Tensor> result;
  for (const Value& item : as_items(call.arguments[0])) {
    const Tensor x = number(call.builder, item, Type::Float64);
    result = result ? operate(call.builder, Op::Hypot, {*result, x})
                    : operate(call.builder, Op::Abs, {x});
  }
  return result.value_or(weak(ir::constant(0, Type::Float64)));
}

Outcome rect(const Call& call) {
  const Expr radius = number(call.builder, call.arguments[0], Type::Float64).element;
  const Expr phase = number(call.builder, call.arguments[1], Type::Float64).element;
  return weak(ir::apply(
      Op::Complex, {radius * ir::apply(Op::Cos, {phase}), radius * ir::apply(Op::Sin, {phase})}));
}

void add_constants(Library& library) {
  const auto real = [](double value) { return weak(ir::constant(value, Type::Float64)); };
  for (const auto& [name, value] : constants) {
    for (const char* module : {"numpy", "math", "cmath"}) {
      library.add(fmt::format("{}.{}", module, name), real(value));
    }
  }
  library.add("math.tau", real(2 * std::numbers::pi));
  library.alias("cmath.tau", "math.tau");
  library.add("numpy.euler_gamma", real(std::numbers::egamma));
  library.add("numpy.newaxis", None{});
}

} // namespace

void add_math(Library& library) {
  add_constants(library);
  for (const std::string name : in_both) {
    library.add("math." + name, "x", from_numpy(name, Type::Float64));
    library.add("cmath." + name, "z", from_numpy(name, Type::Complex128));
  }
  for (const std::string name : real_only) {
    library.add("math." + name, "x", from_numpy(name, Type::Float64));
  }
  for (const std::string name : binary) {
    library.add("math." + name, "x y", from_numpy(name, Type::Float64));
  }
  library.add("math.erf", "x", of_real(Op::Erf));
  library.add("math.erfc", "x", of_real(Op::Erfc));
  library.add("math.floor", "x", to_integer(Op::Floor));
  library.add("math.ceil", "x", to_integer(Op::Ceil));
  library.add("math.trunc", "x", to_integer(Op::Trunc));
  library.add("math.hypot", "coordinates...", norm);
  library.add("math.log", "x base?", logarithm(Type::Float64));
  library.add("cmath.log", "z base?", logarithm(Type::Complex128));
  library.add("cmath.phase", "z", from_numpy("angle", Type::Complex128));
  library.add("cmath.rect", "r phi", rect);
}

} // namespace weir::frontend
