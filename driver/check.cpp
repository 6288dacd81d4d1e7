#include "driver/check.hpp"

#include "driver/number.hpp"
#include "ir/traverse.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace weir::driver {
namespace {

struct Precision {
  double epsilon;
  double tolerance; // relative
};

/// That of the narrowest float which the program computes with, whatever its outputs' types.
Precision precision_of(const ir::Program& program) {
  bool single = false;
  const auto note = [&](const ir::Node& node) {
    for (const ir::Expr& whole : expressions(node)) {
      for_each(whole, [&](const ir::Expr& part) {
        single = single || real_type(part.type()) == ir::Type::Float32;
      });
    }
  };
  for_each(program.setup, note);
  for_each(program.body, note);
  return single ? Precision{std::numeric_limits<float>::epsilon(), 2e-4}
                : Precision{std::numeric_limits<double>::epsilon(), 1e-10};
}

bool is_inexact(ir::Type type) {
  return is_float(real_type(type));
}

/// The mean of the finite elements' magnitudes.
double typical_magnitude(const ir::Array& array) {
  double mean = 0;
  for (std::int64_t i = 0; i < array.size(); ++i) {
    const double magnitude = std::abs(array.get(i).complex());
    mean += std::isfinite(magnitude) ? magnitude / static_cast<double>(array.size()) : 0;
  }
  return mean;
}

/// What may be left of numbers that should have cancelled exactly.
double cancellation_noise(const Arguments& arguments, const Precision& precision) {
  double magnitude = 0;
  for (const ir::Array& argument : arguments) {
    magnitude = std::max(magnitude, typical_magnitude(argument));
  }
  return 16 * precision.epsilon * std::min(magnitude, 1.0);
}

struct Discrepancy {
  std::int64_t offset = 0;
  double absolute = 0; // the largest, which need not be at `offset`
  double relative = 0;
  double with_slack = 0; // the largest relative one, with nothing taken off
};

/// Finds the element that differs most, once `slack` is taken off every difference.
Discrepancy compare(const ir::Array& actual, const ir::Array& expected, double slack) {
  constexpr double infinite = std::numeric_limits<double>::infinity();
  const double typical = typical_magnitude(expected);
  Discrepancy worst;
  for (std::int64_t i = 0; i < expected.size(); ++i) {
    const ir::Scalar got = actual.get(i);
    const ir::Scalar wanted = expected.get(i);
    if (got == wanted || (!is_finite(got) && !is_finite(wanted))) {
      continue;
    }
    if (!is_inexact(expected.type) || !is_finite(got) || !is_finite(wanted)) {
      return {i, infinite, infinite};
    }
    const double absolute = std::abs(got.complex() - wanted.complex());
    const double size = std::abs(wanted.complex()) + typical;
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

/// "Y[2, 5] is 1.5, but the interpreter gives 2.5"
std::string describe(const Output& actual, const ir::Array& expected, std::int64_t offset) {
  Shape index = expected.shape;
  std::int64_t rest = offset;
  for (std::size_t axis = index.size(); axis-- > 0;) {
    index[axis] = rest % expected.shape[axis];
    rest /= expected.shape[axis];
  }
  return fmt::format("{}{} is {}, but the interpreter gives {}", actual.name,
                     index.empty() ? "" : fmt::format("[{}]", fmt::join(index, ", ")),
                     number_text(actual.array.get(offset)), number_text(expected.get(offset)));
}

/// Whether it has a stream or an atomic operation, which hand out places in any order.
bool leaves_order_open(const ir::Program& program) {
  return any_node(program.body, [](const ir::Node& node) {
    return node.as<ir::Consume>() != nullptr || node.as<ir::Atomic>() != nullptr;
  });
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

double check_outputs(const ir::Program& program, const Arguments& arguments,
                     const std::vector<Output>& outputs) {
  constexpr double beyond_rounding = 0.05;
  constexpr double reordering_margin = 8;
  const auto interpret = [&](ir::MapOrder order) {
    return outputs_of(Kernel(program, interpreting_engine(program, order)), arguments);
  };
  const Precision precision = precision_of(program);
  const double noise = cancellation_noise(arguments, precision);
  const std::vector<Output> forward = interpret(ir::MapOrder::Forward);
  std::vector<Output> backward; // seldom needed
  double largest = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const ir::Array& expected = forward[i].array;
    Discrepancy error = compare(outputs[i].array, expected, noise);
    if (error.relative <= precision.tolerance) {
      largest = std::max(largest, error.with_slack);
      continue;
    }
    if (backward.empty()) {
      backward = interpret(ir::MapOrder::Backward);
    }
    const Discrepancy spread = compare(backward[i].array, expected, noise);
    if (leaves_order_open(program) && spread.relative > precision.tolerance) {
      const Discrepancy as_bag = compare(sorted(outputs[i].array), sorted(expected), noise);
      if (as_bag.relative <= precision.tolerance) {
        largest = std::max(largest, as_bag.with_slack);
        continue;
      }
    }
    largest = std::max(largest, error.with_slack);
    if (spread.relative > beyond_rounding) {
      throw ir::InputError(
          fmt::format("check failed: {}; the result depends on the order of a map's iterations",
                      describe(outputs[i], expected, error.offset)));
    }
    error = compare(outputs[i].array, expected, noise + reordering_margin * spread.absolute);
    if (error.relative > precision.tolerance) {
      throw ir::InputError("check failed: " + describe(outputs[i], expected, error.offset));
    }
  }
  return largest;
}

} // namespace weir::driver
