#include "tests/support/kernel.hpp"

#include "ir/simplify.hpp"
#include "ir/validate.hpp"
#include "transforms/step.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace weir::test {
namespace {

bool is_finite(std::complex<double> number) {
  return std::isfinite(number.real()) && std::isfinite(number.imag());
}

double largest_finite_magnitude(const ir::Array& array) {
  double largest = 0;
  for (const std::complex<double> number : complex_numbers(array)) {
    largest = std::max(largest, is_finite(number) ? std::abs(number) : 0);
  }
  return largest;
}

bool agree(const ir::Scalar& a, const ir::Scalar& b, double allowed) {
  if (!is_float(real_type(a.type()))) {
    return a == b;
  }
  if (!is_finite(a.complex()) || !is_finite(b.complex())) {
    return is_finite(a.complex()) == is_finite(b.complex());
  }
  return std::abs(a.complex() - b.complex()) <= allowed;
}

ir::Array converted(const ir::Array& source, ir::Type type) {
  ir::Array result = ir::Array::zeros(type, source.shape);
  for (std::int64_t at = 0; at < source.size(); ++at) {
    result.set(at, source.get(at));
  }
  return result;
}

Shape shape_of(const ir::Container& container, const ir::Environment& environment) {
  Shape shape;
  for (const ir::Expr& extent : container.shape) {
    shape.push_back(std::max<std::int64_t>(evaluate(extent, environment).integer(), 0));
  }
  return shape;
}

/// Solves each dimension of the form `a * N + b` whose size has no value yet.
void infer_sizes(const ir::Container& parameter, const Shape& shape, ir::Environment& environment) {
  for (std::size_t axis = 0; axis < std::min(shape.size(), parameter.shape.size()); ++axis) {
    const ir::Linear form = linear(parameter.shape[axis]);
    if (form.terms.size() == 1 && form.terms.begin()->first.op() == ir::Op::Symbol) {
      const auto& [size, factor] = *form.terms.begin();
      environment.symbols.emplace(size.name(),
                                  ir::Scalar::of_integer((shape[axis] - form.offset) / factor));
    }
  }
}

bool meets_requirements(const ir::Program& program, const ir::Environment& environment) {
  return std::ranges::all_of(program.requirements, [&](const ir::Requirement& requirement) {
    return evaluate(requirement.condition, environment).truth();
  });
}

} // namespace

std::string dedent(std::string_view text) {
  text.remove_prefix(text.starts_with('\n') ? 1 : 0);
  const std::size_t margin = text.find_first_not_of(' ');
  std::string result;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    result += line.substr(std::min({margin, line.find_first_not_of(' '), line.size()}));
    result += '\n';
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return result;
}

ir::Program parse(std::string_view source, const frontend::Options& options) {
  return frontend::parse({"kernel.py", dedent(source)}, options);
}

ir::Program scheduled(const ir::Program& program, std::string_view schedule,
                      const ir::Machine& machine) {
  const transforms::Schedule calls = transforms::parse_schedule({"schedule", dedent(schedule)});
  ir::Program result = transforms::apply(program, calls, machine).program;
  try {
    validate(result);
  } catch (const ir::InputError& error) {
    throw ir::InternalError(
        fmt::format("the schedule gave an invalid graph: {}\n{}", error.what(), to_string(result)));
  }
  return result;
}

ir::Array array(ir::Type type, Shape shape, const ComplexNumbers& elements) {
  ir::Array result = ir::Array::zeros(type, std::move(shape));
  ir::ensure(result.size() == std::ssize(elements), "the elements do not fill the shape");
  for (std::int64_t at = 0; const std::complex<double> element : elements) {
    result.set(at++, ir::Scalar::of_complex(element));
  }
  return result;
}

ir::Array random_array(ir::Type type, Shape shape, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  const auto draw = [&] {
    const auto digit = static_cast<double>(engine() % (type == ir::Type::Bool ? 2 : 9));
    return type == ir::Type::Bool || is_unsigned(type) ? digit : digit - 4;
  };
  ir::Array result = ir::Array::zeros(type, std::move(shape));
  for (std::int64_t at = 0; at < result.size(); ++at) {
    result.set(at, ir::Scalar::of_complex({draw(), is_complex(type) ? draw() : 0}));
  }
  return result;
}

Numbers numbers(const ir::Array& array) {
  ir::ensure(!is_complex(array.type), "a complex array has complex_numbers");
  Numbers result;
  for (const std::complex<double> number : complex_numbers(array)) {
    result.push_back(number.real());
  }
  return result;
}

ComplexNumbers complex_numbers(const ir::Array& array) {
  ComplexNumbers result;
  for (std::int64_t at = 0; at < array.size(); ++at) {
    result.push_back(convert(array.get(at), ir::Type::Complex128).complex());
  }
  return result;
}

std::string difference(const ir::Array& actual, const ir::Array& expected,
                       std::optional<double> tolerance) {
  if (actual.type != expected.type || actual.shape != expected.shape) {
    return fmt::format("is {}{}, not {}{}", name(actual.type), actual.shape, name(expected.type),
                       expected.shape);
  }
  const double usual = real_type(expected.type) == ir::Type::Float32 ? 1e-4 : 1e-11;
  const double allowed =
      tolerance.value_or(usual) * std::max(largest_finite_magnitude(expected), 1.0);
  for (std::int64_t at = 0; at < expected.size(); ++at) {
    if (!agree(actual.get(at), expected.get(at), allowed)) {
      return fmt::format("has {}, not {}, at offset {} of shape {}",
                         to_string(constant(actual.get(at))), to_string(constant(expected.get(at))),
                         at, expected.shape);
    }
  }
  return {};
}

std::string difference(const ir::Environment& actual, const ir::Environment& expected,
                       std::optional<double> tolerance) {
  for (const auto& [name, wanted] : expected.arrays) {
    const auto found = actual.arrays.find(name);
    const std::string fault =
        found == actual.arrays.end() ? "is missing" : difference(found->second, wanted, tolerance);
    if (!fault.empty()) {
      return fmt::format("{} {}", name, fault);
    }
  }
  return {};
}

Argument::Argument(std::string parameter, ir::Array data)
    : name(std::move(parameter)), value(std::move(data)) {}

Argument::Argument(std::string parameter, const ir::Scalar& number)
    : Argument(std::move(parameter), ir::Array::zeros(number.type(), {})) {
  value.set(0, number);
}

Argument::Argument(std::string parameter, double number)
    : Argument(std::move(parameter), ir::Scalar::of_real(number)) {}

Argument::Argument(std::string parameter, std::initializer_list<double> vector)
    : Argument(std::move(parameter), array(ir::Type::Float64, {std::ssize(vector)},
                                           ComplexNumbers(vector.begin(), vector.end()))) {}

Argument::Argument(std::string parameter,
                   std::initializer_list<std::initializer_list<double>> matrix)
    : name(std::move(parameter)) {
  ComplexNumbers elements;
  for (const auto& row : matrix) {
    elements.insert(elements.end(), row.begin(), row.end());
  }
  value = array(ir::Type::Float64, {std::ssize(matrix), std::ssize(*matrix.begin())}, elements);
}

ir::Environment arguments(const ir::Program& program, const std::vector<Argument>& given) {
  ir::Environment environment;
  for (const Argument& argument : given) {
    const auto parameter = std::ranges::find_if(program.parameters, [&](const ir::Parameter& each) {
      return each.container.name == argument.name;
    });
    if (parameter == program.parameters.end()) {
      ir::ensure(std::ranges::count(program.sizes, argument.name) == 1,
                 argument.name + " is neither a parameter nor a size");
      environment.symbols[argument.name] = convert(argument.value.get(0), ir::Type::Int64);
    } else if (parameter->by_value) {
      environment.symbols[argument.name] =
          convert(argument.value.get(0), parameter->container.type);
    } else {
      environment.arrays[argument.name] = converted(argument.value, parameter->container.type);
      infer_sizes(parameter->container, argument.value.shape, environment);
    }
  }
  for (const auto& [container, by_value] : program.parameters) {
    if (!by_value && !environment.arrays.contains(container.name)) {
      environment.arrays[container.name] =
          ir::Array::zeros(container.type, shape_of(container, environment));
    }
  }
  return environment;
}

ir::Environment random_arguments(const ir::Program& program, const Sizes& sizes,
                                 std::uint64_t seed) {
  std::mt19937_64 seeds(seed);
  ir::Environment environment;
  for (const auto& [name, value] : sizes) {
    environment.symbols[name] = ir::Scalar::of_integer(value);
  }
  for (const auto& [container, by_value] : program.parameters) {
    if (by_value) {
      const ir::Scalar drawn = random_array(container.type, {}, seeds()).get(0);
      ir::Scalar& value = environment.symbols.emplace(container.name, drawn).first->second;
      value = convert(value, container.type);
    }
  }
  for (const auto& [container, by_value] : program.parameters) {
    if (!by_value) {
      environment.arrays[container.name] =
          random_array(container.type, shape_of(container, environment), seeds());
    }
  }
  return environment;
}

Outcome run(const ir::Program& program, const std::vector<Argument>& given, ir::MapOrder order) {
  Outcome outcome{arguments(program, given), {}};
  interpret(program, outcome.environment, order);
  for (const ir::Container& result : program.results) {
    outcome.results.push_back(outcome.array(result.name));
  }
  return outcome;
}

std::vector<Sizes> awkward_sizes(const ir::Program& program) {
  const std::vector<Shape> patterns{{0},       {1},        {4},        {3, 5, 8},
                                    {8, 1, 3}, {5, 11, 1}, {11, 3, 5}, {3, 0, 5}};
  std::vector<Sizes> result;
  for (const Shape& pattern : patterns) {
    Sizes sizes;
    for (const std::string& size : program.sizes) {
      sizes.emplace(size, pattern[sizes.size() % pattern.size()]);
    }
    if (std::ranges::count(result, sizes) == 0 &&
        meets_requirements(program, random_arguments(program, sizes))) {
      result.push_back(std::move(sizes));
    }
  }
  return result;
}

void check_same_results(const ir::Program& original, const ir::Program& changed,
                        std::vector<Sizes> sizes) {
  if (sizes.empty()) {
    sizes = awkward_sizes(original);
  }
  INFO(to_string(changed));
  REQUIRE(!sizes.empty());
  for (const Sizes& each : sizes) {
    const ir::Environment inputs = random_arguments(original, each);
    ir::Environment expected = inputs;
    interpret(original, expected);
    for (const ir::MapOrder order : {ir::MapOrder::Forward, ir::MapOrder::Backward}) {
      INFO(fmt::format("at sizes {}, maps {}", each,
                       order == ir::MapOrder::Forward ? "forwards" : "backwards"));
      ir::Environment actual = inputs;
      interpret(changed, actual, order);
      const std::string fault = difference(actual, expected);
      INFO(fault);
      REQUIRE(fault.empty());
    }
  }
}

ir::Program check_schedule(const ir::Program& program, std::string_view schedule,
                           std::vector<Sizes> sizes) {
  INFO(schedule);
  ir::Program result = scheduled(program, schedule);
  check_same_results(program, result, std::move(sizes));
  return result;
}

} // namespace weir::test
