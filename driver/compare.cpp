#include "driver/compare.hpp"

#include "driver/number.hpp"
#include "ir/traverse.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace weir::driver {
namespace {

bool any_expression(const ir::Program& program, bool (*predicate)(const ir::Expr&)) {
  bool found = false;
  const auto note = [&](const ir::Node& node) {
    for (const ir::Expr& whole : expressions(node)) {
      for_each(whole, [&](const ir::Expr& part) { found = found || predicate(part); });
    }
  };
  for_each(program.setup, note);
  for_each(program.body, note);
  return found;
}

template <class Number>
std::complex<double> load(const ir::Array& array, std::int64_t offset) {
  Number number{};
  std::memcpy(&number, array.data.data() + offset * sizeof number, sizeof number);
  return number;
}

/// A search compares millions of elements for each candidate, so floats take a short cut.
std::complex<double> element(const ir::Array& array, std::int64_t offset) {
  switch (array.type) {
  case ir::Type::Float32:
    return load<float>(array, offset);
  case ir::Type::Float64:
    return load<double>(array, offset);
  case ir::Type::Complex64:
    return load<std::complex<float>>(array, offset);
  case ir::Type::Complex128:
    return load<std::complex<double>>(array, offset);
  default:
    return array.get(offset).complex();
  }
}

/// Near enough to the modulus for any tolerance, and much cheaper. It is never NaN.
double magnitude(std::complex<double> value) {
  const bool is_number = !std::isnan(value.real()) && !std::isnan(value.imag());
  return is_number ? std::max(std::abs(value.real()), std::abs(value.imag())) : HUGE_VAL;
}

/// The mean of the finite elements' magnitudes.
double typical_magnitude(const ir::Array& array) {
  const std::int64_t count = array.size();
  const double weight = 1 / static_cast<double>(std::max<std::int64_t>(count, 1));
  double mean = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const double size = magnitude(element(array, i));
    mean += std::isfinite(size) ? size * weight : 0;
  }
  return mean;
}

bool have_same_bits(const ir::Array& a, const ir::Array& b, std::int64_t offset,
                    std::int64_t count) {
  const std::int64_t size = ir::bytes(a.type);
  return count == 0 ||
         std::memcmp(&a.data[offset * size], &b.data[offset * size], count * size) == 0;
}

ir::Array sorted(ir::Array array) {
  std::vector<ir::Scalar> elements;
  elements.reserve(array.size());
  for (std::int64_t i = 0; i < array.size(); ++i) {
    elements.push_back(array.get(i));
  }
  std::ranges::sort(elements, {}, [](const ir::Scalar& element) {
    const std::complex<double> value = is_finite(element) ? element.complex() : HUGE_VAL;
    return std::tuple(value.real(), value.imag(),
                      is_inexact(element.type()) ? 0 : element.integer());
  });
  for (std::int64_t i = 0; i < array.size(); ++i) {
    array.set(i, elements[i]);
  }
  return array;
}

} // namespace

Precision precision_of(const ir::Program& program) {
  const bool single = any_expression(
      program, [](const ir::Expr& part) { return real_type(part.type()) == ir::Type::Float32; });
  return single ? Precision{std::numeric_limits<float>::epsilon(), 2e-4}
                : Precision{std::numeric_limits<double>::epsilon(), 1e-10};
}

double cancellation_noise(const Arguments& arguments, const Precision& precision) {
  double largest = 0;
  for (const ir::Array& argument : arguments) {
    largest = std::max(largest, typical_magnitude(argument));
  }
  return 16 * precision.epsilon * std::min(largest, 1.0);
}

bool leaves_order_open(const ir::Program& program) {
  return any_node(program.body, [](const ir::Node& node) {
    return node.as<ir::Consume>() != nullptr || node.as<ir::Atomic>() != nullptr;
  });
}

bool decides_on_floats(const ir::Program& program) {
  return any_expression(program, [](const ir::Expr& part) {
    const ir::Op op = part.op();
    const bool jumps = is_comparison(op) || (op == ir::Op::Cast && !is_inexact(part.type())) ||
                       (op >= ir::Op::Floor && op <= ir::Op::Rint) || op == ir::Op::FloorDiv ||
                       op == ir::Op::Mod || op == ir::Op::Fmod;
    return jumps && is_inexact(part[0].type());
  });
}

Discrepancy compare(const ir::Array& actual, const ir::Array& expected, double slack) {
  constexpr double infinite = std::numeric_limits<double>::infinity();
  const std::int64_t count = expected.size();
  if (have_same_bits(actual, expected, 0, count)) {
    return {};
  }
  const bool is_exact = !is_inexact(expected.type);
  const double typical = is_exact ? 0 : typical_magnitude(expected);
  Discrepancy worst;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::complex<double> got = element(actual, i);
    const std::complex<double> wanted = element(expected, i);
    const bool is_finite = std::isfinite(magnitude(wanted));
    if (is_exact ? !have_same_bits(actual, expected, i, 1)
                 : is_finite != std::isfinite(magnitude(got))) {
      return {i, infinite, infinite};
    }
    if (got == wanted || !is_finite) {
      continue;
    }
    const double absolute = magnitude(got - wanted);
    const double size = magnitude(wanted) + typical;
    const double relative = absolute > slack ? (absolute - slack) / size : 0;
    worst.absolute = std::max(worst.absolute, absolute);
    worst.with_slack = std::max(worst.with_slack, absolute / std::max(size, absolute));
    if (relative > worst.relative) {
      worst.offset = i;
      worst.relative = relative;
    }
  }
  return worst;
}

Discrepancy compare_as_bags(const ir::Array& actual, const ir::Array& expected, double slack) {
  return compare(sorted(actual), sorted(expected), slack);
}

std::int64_t count_differences(const ir::Array& actual, const ir::Array& expected,
                               double tolerance) {
  const double typical = typical_magnitude(expected);
  std::int64_t count = 0;
  for (std::int64_t i = 0; i < expected.size(); ++i) {
    const std::complex<double> wanted = element(expected, i);
    const double size = magnitude(wanted) + typical;
    count += magnitude(element(actual, i) - wanted) > tolerance * size ? 1 : 0;
  }
  return count;
}

std::string difference_text(const ir::Array& actual, const Output& expected, std::int64_t offset,
                            std::string_view authority) {
  Shape index = actual.shape;
  std::int64_t rest = offset;
  for (std::size_t axis = index.size(); axis-- > 0;) {
    index[axis] = rest % actual.shape[axis];
    rest /= actual.shape[axis];
  }
  return fmt::format("{}{} is {}, but {} gives {}", expected.name,
                     index.empty() ? "" : fmt::format("[{}]", fmt::join(index, ", ")),
                     number_text(actual.get(offset)), authority,
                     number_text(expected.array.get(offset)));
}

} // namespace weir::driver
