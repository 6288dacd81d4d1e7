// The complex functions that kernels for a GPU define, run on this CPU beside the C library's.
#include "codegen/cuda/complex_functions.hpp"
#include "codegen/cuda/device_helpers.hpp"
#include "codegen/cuda/support_text.hpp"
#include "runtime/compile.hpp"
#include "runtime/machine.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <complex>
#include <numbers>
#include <random>

namespace weir::test {
namespace {

using ir::Op;
using Number = std::complex<double>;
using Precise = std::complex<long double>;

constexpr std::string_view prelude = R"(
#define __device__
#define __forceinline__ inline
extern "C" {
double fabs(double), sqrt(double), exp(double), log(double), log1p(double), sin(double), cos(double),
  sinh(double), cosh(double), asinh(double), fmax(double, double), hypot(double, double),
  atan2(double, double), copysign(double, double), fma(double, double, double);
}
)";

const std::vector<std::pair<Op, Precise (*)(const Precise&)>> references{
    {Op::Sqrt, std::sqrt},   {Op::Log, std::log},    {Op::Sin, std::sin},   {Op::Cos, std::cos},
    {Op::Tan, std::tan},     {Op::Asin, std::asin},  {Op::Acos, std::acos}, {Op::Atan, std::atan},
    {Op::Sinh, std::sinh},   {Op::Cosh, std::cosh},  {Op::Tanh, std::tanh}, {Op::Asinh, std::asinh},
    {Op::Acosh, std::acosh}, {Op::Atanh, std::atanh}};

class Functions {
public:
  Functions() : module_(runtime::compile(source(), runtime::describe_machine())) {}

  Number operator()(Op op, Number z, Number w = {}) const {
    const std::array operands{z, w};
    Number result;
    module_.function<void(const Number*, Number*)>(entry(op))(operands.data(), &result);
    return result;
  }

private:
  static std::string entry(Op op) { return fmt::format("test_{}", ir::info(op).name); }

  static std::string source() {
    codegen::cpp::Helpers helpers(codegen::cuda::device_dialect);
    std::string entries;
    const auto add = [&](Op op, std::string_view operands) {
      const auto part = [&](int which) {
        return codegen::cuda::complex_part(helpers, op, ir::Type::Float64, which);
      };
      entries += fmt::format("extern \"C\" void {0}(const f64* z, f64* w) {{\n"
                             "  w[0] = {1}({3});\n  w[1] = {2}({3});\n}}\n",
                             entry(op), part(0), part(1), operands);
    };
    for (const auto& [op, reference] : references) {
      add(op, "z[0], z[1]");
    }
    add(Op::Pow, "z[0], z[1], z[2], z[3]");
    return fmt::format("{}{}{}{}", prelude, codegen::cuda::support::types, helpers.text(), entries);
  }

  runtime::Module module_;
};

const Functions& functions() {
  static const Functions compiled;
  return compiled;
}

bool is_finite(Number z) {
  return std::isfinite(z.real()) && std::isfinite(z.imag());
}

/// Within so many units in the last place of the larger part. What is not finite must stay so.
bool is_near(Number actual, const Precise& exact, double ulps) {
  const Number expected(exact);
  if (!is_finite(expected) || !is_finite(actual)) {
    return is_finite(expected) == is_finite(actual);
  }
  const double size = std::max(std::abs(expected.real()), std::abs(expected.imag()));
  const Precise error = Precise(actual) - exact;
  return std::max(std::abs(error.real()), std::abs(error.imag())) <=
         ulps * (size - std::nextafter(size, -1.0));
}

/// Every pair of numbers that lie at or beside a branch point, a threshold or an end of the range.
std::vector<Number> awkward_numbers() {
  using Limits = std::numeric_limits<double>;
  std::vector<double> parts;
  for (const double part : {0.0,
                            Limits::denorm_min(),
                            1e-310,
                            1e-200,
                            1e-20,
                            1e-8,
                            0.5,
                            0.6,
                            0.8,
                            1 - 0x1p-53,
                            1.0,
                            1 + 0x1p-52,
                            std::numbers::pi / 2,
                            2.0,
                            21.0,
                            23.0,
                            400.0,
                            710.3,
                            1e9,
                            1e10,
                            1e149,
                            1e155,
                            Limits::max(),
                            Limits::infinity(),
                            Limits::quiet_NaN()}) {
    parts.insert(parts.end(), {part, -part});
  }
  std::vector<Number> numbers;
  for (const double re : parts) {
    for (const double im : parts) {
      numbers.emplace_back(re, im);
    }
  }
  return numbers;
}

std::vector<Number> random_numbers(int count) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  std::vector<Number> numbers;
  for (int i = 0; i < count; ++i) {
    const double radius = std::exp(normal(random) * (i % 2 == 0 ? 2 : 1e-3));
    numbers.push_back(std::polar(radius, 10 * normal(random)));
  }
  return numbers;
}

std::string text_of(Number z) {
  return fmt::format("({}, {})", z.real(), z.imag());
}

} // namespace

TEST_CASE("a GPU's complex functions are accurate, and have C's branch cuts and zeros") {
  std::vector<Number> numbers = awkward_numbers();
  std::ranges::copy(random_numbers(2000), std::back_inserter(numbers));
  for (const auto& [op, reference] : references) {
    std::string faults;
    for (const Number z : numbers) {
      const Number actual = functions()(op, z);
      const Precise exact = reference(z);
      const bool has_signs = !is_finite(z) || !is_finite(Number(exact)) ||
                             (std::signbit(actual.real()) == std::signbit(exact.real()) &&
                              std::signbit(actual.imag()) == std::signbit(exact.imag()));
      if (!is_near(actual, exact, 4) || !has_signs) {
        faults += fmt::format("{}{} is {}, not {}\n", ir::info(op).name, text_of(z),
                              text_of(actual), text_of(Number(exact)));
      }
    }
    INFO(faults.substr(0, 1000));
    CHECK(faults.empty());
  }
}

TEST_CASE("a GPU's complex power is as accurate as its logarithm allows") {
  std::vector<Number> bases = random_numbers(200);
  bases.insert(bases.end(), {{0, 0}, {-4, 0.0}, {-4, -0.0}, {1e300, 1e300}, {1e-320, 0}});
  for (const Number z : bases) {
    for (const Number w : {Number{0.5}, Number{7}, Number{-1.5}, Number{0, 1}, Number{2, -3}}) {
      const double conditioning = z == 0.0 ? 0 : std::abs(w * std::log(z));
      const Number actual = functions()(Op::Pow, z, w);
      const Precise exact = std::pow(Precise(z), Precise(w));
      INFO(text_of(z) << " ** " << text_of(w) << " is " << text_of(actual));
      CHECK(is_near(actual, exact, 4 * (1 + conditioning)));
    }
  }
}

} // namespace weir::test
