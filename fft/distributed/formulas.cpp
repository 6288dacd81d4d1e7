#include "fft/distributed/formulas.hpp"

#include "fft/refuse.hpp"

#include <fmt/ranges.h>

namespace weir::fft::distributed {
namespace {

constexpr std::int64_t highest_order = 64;

/// "u0, u1, u2" for the pattern "u{}".
std::string numbered(std::string_view pattern, std::size_t count, std::string_view between) {
  std::vector<std::string> all(count);
  for (std::size_t number = 0; number < count; ++number) {
    all[number] = fmt::format(fmt::runtime(pattern), number);
  }
  return fmt::to_string(fmt::join(all, between));
}

Formula from_text(const std::string& name, std::string text) {
  return formula_of({driver::KernelText{{"<" + name + ">", std::move(text)}}});
}

/// Multiplies each variable by an expression of the wavenumbers k0, k1, ... Their powers can pass
/// the range of float32 where the result does not.
Formula multiplier(const std::string& name, const std::string& factor, const Problem& problem,
                   std::size_t variables) {
  return from_text(name, fmt::format("def {}({}, {}):\n{}    factor = {}\n    return {}\n", name,
                                     numbered("u{}", variables, ", "),
                                     numbered("given{}", problem.rank, ", "),
                                     numbered("    k{0} = float64(given{0})\n", problem.rank, ""),
                                     factor, numbered("u{} * factor", variables, ", ")));
}

std::string squared_norm(const Problem& problem) {
  std::vector<std::string> squares;
  for (std::size_t axis = 0; axis < problem.rank; ++axis) {
    if (problem.axes[axis].kind) {
      squares.push_back(fmt::format("k{0} * k{0}", axis));
    }
  }
  if (squares.empty()) {
    refuse("a Laplacian needs an axis that is transformed");
  }
  return fmt::format("({})", fmt::join(squares, " + "));
}

} // namespace

Formula formula_of(driver::Source source) {
  return [source = std::move(source)](std::span<const ir::Type> leading) {
    driver::ArgumentTypes types;
    const std::vector<frontend::ParameterSummary> parameters = driver::declared_parameters(source);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].has_default && i < leading.size()) {
        refuse("{} has a default, but the variables and wavenumbers of this call take the kernel's "
               "first {} parameters",
               parameters[i].name, leading.size());
      }
      if (!parameters[i].annotated) {
        types[parameters[i].name] = {.type = i < leading.size() ? leading[i] : ir::Type::Float64,
                                     .weak = i >= leading.size()};
      }
    }
    return driver::build_graph(source, types);
  };
}

Formula derivative(const Problem& problem, std::int64_t axis, std::int64_t order,
                   std::size_t variables) {
  const auto rank = static_cast<std::int64_t>(problem.rank);
  if (axis < -rank || axis >= rank) {
    refuse("the derivative's axis {} is out of range for an array of rank {}", axis, rank);
  }
  axis = (axis + rank) % rank;
  const Axis& along = problem.axes[axis];
  if (order < 1 || order > highest_order) {
    refuse("the order of a derivative is from 1 to {}, not {}", highest_order, order);
  }
  if (!along.kind) {
    refuse("axis {} is not transformed, so it has no derivative", axis);
  }
  std::string factor = fmt::format("{}k{} ** {}", order % 4 < 2 ? "" : "-", axis, order);
  if (order % 2 == 0) {
    return multiplier("derivative", factor, problem, variables);
  }
  if (!along.is_periodic()) {
    refuse("an odd derivative along axis {} turns cosines into sines, or sines into cosines, so "
           "{} cannot take it back; go back with a plan of the other kind",
           axis, kind_word(along));
  }
  // The grid cannot tell the sign of the highest wave of an even length, and so gives it no slope.
  const double nyquist = static_cast<double>(along.length) / 2 * along.wave_unit();
  if (along.length % 2 == 0) {
    factor = fmt::format("{} if abs(k{}) < {:.17e} else 0", factor, axis,
                         nyquist - along.wave_unit() / 2);
  }
  return multiplier("derivative", fmt::format("1j * ({})", factor), problem, variables);
}

Formula laplacian(const Problem& problem, std::size_t variables) {
  return multiplier("laplacian", "-" + squared_norm(problem), problem, variables);
}

Formula inverse_laplacian(const Problem& problem, std::size_t variables) {
  return multiplier("inverse_laplacian",
                    fmt::format("-1 / {0} if {0} > 0 else 0", squared_norm(problem)), problem,
                    variables);
}

Formula product(std::size_t variables) {
  return [variables](std::span<const ir::Type> leading) {
    return from_text("product", fmt::format("def product({}):\n    return {}\n",
                                            numbered("u{}", leading.size(), ", "),
                                            numbered("u{}", variables, " * ")))(leading);
  };
}

} // namespace weir::fft::distributed
