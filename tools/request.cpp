#include "tools/request.hpp"

#include "driver/number.hpp"
#include "ir/limits.hpp"
#include "runtime/files.hpp"

#include <fmt/format.h>

namespace weir::tools {
namespace {

transforms::Schedule steps_of(const StepsOption& option) {
  if (option.kind == StepsOption::Kind::Step) {
    return transforms::parse_schedule({"--apply", option.value});
  }
  if (option.value == "auto") {
    return driver::automatic_schedule();
  }
  if (option.value == "none") {
    return {};
  }
  return transforms::parse_schedule(
      {option.value, runtime::read_file(option.value, ir::limits::source_bytes + 1)});
}

} // namespace

std::map<std::string, std::string> split_assignments(const std::vector<std::string>& assignments) {
  std::map<std::string, std::string> values;
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == assignment.size()) {
      throw UsageError(fmt::format("expected NAME=VALUE, but got '{}'", assignment));
    }
    const std::string name = assignment.substr(0, equals);
    if (!values.emplace(name, assignment.substr(equals + 1)).second) {
      throw UsageError(fmt::format("{} is given twice", name));
    }
  }
  return values;
}

std::int64_t parse_integer(std::string_view option, std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  const std::optional<ir::Scalar> value = driver::parse_number(text);
  if (!value || value->type() != ir::Type::Int64) {
    throw UsageError(fmt::format("{}: '{}' is not a 64-bit integer", option, text));
  }
  return value->integer();
}

std::vector<std::int64_t> parse_integers(std::string_view option, std::string_view list) {
  std::vector<std::int64_t> values;
  for (std::size_t begin = 0; begin <= list.size();) {
    const std::size_t end = std::min(list.find(',', begin), list.size());
    values.push_back(parse_integer(option, list.substr(begin, end - begin)));
    begin = end + 1;
  }
  return values;
}

driver::Target target_of(const Request& request) {
  return request.target.empty() ? driver::Target::Cpu : driver::target_named(request.target);
}

driver::Source source_of(const Request& request) {
  driver::Sizes sizes;
  for (const auto& [name, text] : split_assignments(request.definitions)) {
    const std::optional<ir::Scalar> value = driver::parse_number(text);
    if (!value || value->type() != ir::Type::Int64) {
      throw UsageError(fmt::format("-D {}={}: a size is a 64-bit integer", name, text));
    }
    sizes[name] = value->integer();
  }
  driver::Source source = driver::load_source(request.file);
  source.sizes = std::move(sizes);
  return source;
}

driver::Options options_of(const Request& request, const driver::Source& source, ByDefault rule) {
  driver::Options options{.target = target_of(request),
                          .machine = driver::machine_for(target_of(request), request.arch),
                          .checked = !request.unchecked};
  for (const StepsOption& option : request.steps) {
    const transforms::Schedule steps = steps_of(option);
    options.schedule.insert(options.schedule.end(), steps.begin(), steps.end());
  }
  if (request.steps.empty() && rule == ByDefault::Optimise &&
      std::holds_alternative<driver::KernelText>(source.content)) {
    options.schedule = driver::automatic_schedule();
  }
  return options;
}

std::vector<std::string> input_files(const Request& request) {
  std::vector<std::string> files{request.file, driver::split_entry(request.file).first,
                                 request.fft.import_plan};
  for (const StepsOption& option : request.steps) {
    files.push_back(option.value);
  }
  for (const auto& [name, value] : split_assignments(request.assignments)) {
    files.push_back(value);
  }
  return files;
}

} // namespace weir::tools
