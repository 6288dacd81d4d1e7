#include "codegen/cuda/complex_functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace weir::codegen::cuda {
namespace {

/// A function of z = x + iy. The inverse ones follow Kahan's "Branch cuts for complex elementary
/// functions", with their limits where his products could overflow.
struct Definition {
  std::string_view name;
  std::array<std::string_view, 2> calls;
  std::string_view body;
};

constexpr std::array<Definition, 16> definitions{{
    {"sqrt", {}, R"(
  if (fabs(y) > Complex::largest) return {fabs(y), y};
  if (x == 0 && y == 0) return {0, y};
  const f64 size = fmax(fabs(x), fabs(y)), scale = size > 0x1p1000 ? 0.5 : size < 0x1p-1000 ? 0x1p54 : 1;
  const f64 a = fabs(x) * scale * scale, b = fabs(y) * scale * scale;
  const f64 larger = sqrt((a + hypot(a, b)) / 2) / scale, smaller = fabs(y) / (2 * larger);
  return {x < 0 ? smaller : larger, copysign(x < 0 ? larger : smaller, y)};)"},
    {"log", {}, R"(
  const f64 a = fabs(x) < fabs(y) ? fabs(y) : fabs(x), b = fabs(x) < fabs(y) ? fabs(x) : fabs(y);
  if (a > 0.7 && a < 1.5) {
    // Near the unit circle, the rounding errors of the squares can be all that is left.
    const f64 aa = fma(a, a, 0.0), bb = fma(b, b, 0.0);
    return {log1p((aa - 1) + bb + (fma(a, a, -aa) + fma(b, b, -bb))) / 2, atan2(y, x)};
  }
  const f64 shift = a > 0x1p1000 ? -1 : a < 0x1p-1000 ? 54 : 0, scale = shift < 0 ? 0.5 : shift > 0 ? 0x1p54 : 1;
  return {log(hypot(a * scale, b * scale)) - shift * Complex::ln2, atan2(y, x)};)"},
    {"exp", {}, R"(
  if (x < -Complex::largest) return {0, 0};
  return {Complex::times_exp(cos(y), x), Complex::times_exp(sin(y), x)};)"},
    {"pow", {"log", "exp"}, R"(
  const Complex l = complex_log_f64(x, y);
  return complex_exp_f64(u * l.re - v * l.im, (v == 0 ? 0 : v * l.re) + u * l.im);)"},
    {"sinh", {}, R"(
  if (!(fabs(x) > 700)) return {sinh(x) * cos(y), y == 0 ? y : cosh(x) * sin(y)};
  return {copysign(1.0, x) * Complex::times_exp(cos(y) / 2, fabs(x)), Complex::times_exp(sin(y) / 2, fabs(x))};)"},
    {"cosh", {}, R"(
  if (!(fabs(x) > 700)) return {cosh(x) * cos(y), sinh(x) * sin(y)};
  return {Complex::times_exp(cos(y) / 2, fabs(x)), copysign(1.0, x) * Complex::times_exp(sin(y) / 2, fabs(x))};)"},
    {"tanh", {}, R"(
  const f64 s = sin(y), c = cos(y);
  if (fabs(x) > Complex::largest) return {copysign(1.0, x), copysign(0.0, s * c)};
  if (fabs(x) > 22) return {s != s ? s : copysign(1.0, x), 4 * s * c * exp(-2 * fabs(x))};
  const f64 h = sinh(x), bottom = h * h + c * c;
  return {h * cosh(x) / bottom, y == 0 ? y : s * c / bottom};)"},
    {"sin", {"sinh"}, "\n  return complex_sinh_f64(y, x).swapped();"},
    {"cos", {"cosh"}, "\n  return complex_cosh_f64(-y, x);"},
    {"tan", {"tanh"}, "\n  return complex_tanh_f64(y, x).swapped();"},
    {"asin", {"sqrt", "log"}, R"(
  if (fmax(fabs(x), fabs(y)) > 0x1p30) return {atan2(x, fabs(y)), copysign(complex_log_f64(x, y).re + Complex::ln2, y)};
  const Complex a = complex_sqrt_f64(1 - x, -y), b = complex_sqrt_f64(1 + x, y);
  return {atan2(x, a.re * b.re - a.im * b.im), asinh(a.re * b.im - a.im * b.re)};)"},
    {"acos", {"sqrt", "log"}, R"(
  if (fmax(fabs(x), fabs(y)) > 0x1p30) return {atan2(fabs(y), x), -copysign(complex_log_f64(x, y).re + Complex::ln2, y)};
  const Complex a = complex_sqrt_f64(1 - x, -y), b = complex_sqrt_f64(1 + x, y);
  return {2 * atan2(a.re, b.re), asinh(b.re * a.im - b.im * a.re)};)"},
    {"atanh", {}, R"(
  const f64 a = fabs(x), b = fabs(y), right_angle = copysign(1.5707963267948966, y);
  if (a > Complex::largest || b > Complex::largest) return {copysign(0.0, x), y != y ? y : right_angle};
  if (fmax(a, b) > 0x1p500) {
    const f64 half = hypot(x / 2, y / 2);
    return {x / 4 / half / half, right_angle};
  }
  const f64 re = a == 1 && b < 0x1p-60 ? (Complex::ln2 - log(b)) / 2 : log1p(4 * a / ((1 - a) * (1 - a) + b * b)) / 4;
  return {copysign(re, x), atan2(2 * y, (1 - a) * (1 + a) - b * b) / 2};)"},
    {"asinh", {"asin"}, "\n  return complex_asin_f64(y, x).swapped();"},
    {"acosh", {"acos"}, R"(
  const Complex z = complex_acos_f64(x, y);
  return {fabs(z.im), copysign(z.re, y)};)"},
    {"atan", {"atanh"}, "\n  return complex_atanh_f64(y, x).swapped();"},
}};

constexpr std::string_view number = R"(struct Complex {
  static constexpr f64 largest = 0x1.fffffffffffffp1023, ln2 = 0.6931471805599453;
  f64 re, im;
  __device__ Complex swapped() const { return {im, re}; }
  // The power alone may overflow where the product does not.
  static __device__ f64 times_exp(f64 a, f64 x) { return a == 0 ? a : x < 700 ? a * exp(x) : a * exp(x / 2) * exp(x / 2); }
};
)";

std::string define_whole(cpp::Helpers& helpers, std::string_view name) {
  const auto* definition = std::ranges::find(definitions, name, &Definition::name);
  ir::ensure(definition != definitions.end(), "a GPU has every complex function");
  helpers.include("Complex", number);
  for (const std::string_view callee : definition->calls) {
    if (!callee.empty()) {
      define_whole(helpers, callee);
    }
  }
  std::string function = fmt::format("complex_{}_f64", name);
  helpers.include(function,
                  fmt::format("static __device__ inline Complex {}(f64 x, f64 y{}) {{{}\n}}\n",
                              function, name == "pow" ? ", f64 u, f64 v" : "", definition->body));
  return function;
}

} // namespace

std::string complex_part(cpp::Helpers& helpers, ir::Op op, ir::Type type, int part) {
  const std::string name = cpp::c_name(op);
  const bool is_binary = ir::info(op).arity == 2;
  return helpers.define(fmt::format("{}_{}", part == 0 ? "real" : "imag", name), {type},
                        fmt::format("{{inline}} {{T}} {{name}}({{T}} x, {{T}} y{}) {{{{\n"
                                    "  return ({{T}}){}(x, y{}).{};\n}}}}\n",
                                    is_binary ? ", {T} u, {T} v" : "", define_whole(helpers, name),
                                    is_binary ? ", u, v" : "", part == 0 ? "re" : "im"));
}

} // namespace weir::codegen::cuda
