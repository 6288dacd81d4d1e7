#include "tools/call.hpp"

#include "driver/check.hpp"
#include "driver/number.hpp"
#include "runtime/npy.hpp"
#include "runtime/openmp.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weir::tools {
namespace {

using Assignments = std::map<std::string, std::string>;

ir::Array read_value(const std::string& name, const std::string& text) {
  if (const std::optional<ir::Scalar> number = driver::parse_number(text)) {
    return driver::array_of(*number);
  }
  std::error_code ignored;
  if (!text.ends_with(".npy") && !std::filesystem::exists(text, ignored)) {
    throw ir::InputError(fmt::format("{}={} is neither a number nor a .npy file", name, text));
  }
  return runtime::read_npy(text);
}

driver::NamedValues read_values(const Assignments& assignments, const driver::Sizes& fixed) {
  driver::NamedValues values;
  for (const auto& [name, text] : assignments) {
    const auto size = fixed.find(name);
    if (size == fixed.end()) {
      values[name] = read_value(name, text);
    } else if (driver::parse_number(text) != ir::Scalar::of_integer(size->second)) {
      throw ir::InputError(fmt::format("{0}={1} contradicts -D {0}={2}", name, text, size->second));
    }
  }
  return values;
}

void add_defaults(std::span<const frontend::ParameterSummary> parameters,
                  driver::NamedValues& values) {
  for (const frontend::ParameterSummary& parameter : parameters) {
    if (parameter.default_number) {
      values.try_emplace(parameter.name, driver::array_of(*parameter.default_number));
    }
  }
}

/// A number on the command line counts as a Python scalar.
driver::ArgumentTypes argument_types(std::span<const frontend::ParameterSummary> parameters,
                                     const Assignments& assignments, driver::NamedValues& values) {
  driver::ArgumentTypes types;
  for (const frontend::ParameterSummary& parameter : parameters) {
    const auto value = values.find(parameter.name);
    if (!parameter.annotated && value != values.end()) {
      driver::View view = driver::view_of(value->second);
      view.weak = driver::parse_number(assignments.at(parameter.name)).has_value();
      types[parameter.name] = driver::type_of(view);
    } else if (!parameter.annotated && !parameter.has_default) {
      throw ir::InputError(fmt::format(
          "argument {0} is missing, and has no annotation to say what it is; give {0}=FILE.npy or "
          "{0}=VALUE",
          parameter.name));
    }
  }
  return types;
}

} // namespace

Call prepare_call(const Request& request) {
  constexpr std::uint64_t seed = 0;
  const Assignments assignments = split_assignments(request.assignments);
  const driver::Source source = source_of(request);
  const driver::Options options = options_of(request, source, ByDefault::Optimise);
  driver::NamedValues values = read_values(assignments, source.sizes);
  const std::vector<frontend::ParameterSummary> parameters = driver::declared_parameters(source);
  add_defaults(parameters, values);
  ir::Program program =
      driver::build_graph(source, argument_types(parameters, assignments, values));
  driver::Arguments arguments = driver::complete_arguments(
      program, std::move(values), request.random ? std::optional(seed) : std::nullopt);
  driver::Kernel kernel = driver::compile(program, options);
  ir::Environment symbols = driver::symbols_of(kernel.signature(), arguments);
  return {std::move(program), options, std::move(kernel), std::move(arguments), std::move(symbols)};
}

std::string describe(const Call& call, const Request& request) {
  std::vector<std::string> values;
  for (const auto& [name, text] : split_assignments(request.definitions)) {
    values.push_back(fmt::format("{} = {}", name, text));
  }
  for (const auto& [name, value] : call.symbols.symbols) {
    values.push_back(fmt::format("{} = {}", name, driver::number_text(value)));
  }
  return fmt::format("{} on {}{}{}", call.program.name, driver::info_of(target_of(request)).name,
                     values.empty() ? "" : ", with ", fmt::join(values, ", "));
}

std::string conditions(const Call& call) {
  if (call.kernel.device()) {
    return call.kernel.device()->name() + ", with the data already on the device";
  }
  const int threads = runtime::thread_count();
  return fmt::format("{} thread{}", threads, threads == 1 ? "" : "s");
}

std::string check(const Call& call, const std::vector<driver::Output>& outputs) {
  return fmt::format(
      "check passed: the largest relative difference from the interpreter is {:.2g}\n",
      driver::check_outputs(call.program, call.arguments, outputs));
}

} // namespace weir::tools
