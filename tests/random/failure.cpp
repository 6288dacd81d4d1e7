#include "tests/random/failure.hpp"

#include "ir/format/text.hpp"
#include "tests/random/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <typeinfo>

namespace weir::test {
namespace {

struct Failure {
  std::string kind{}; // empty if there is none
  std::string report{};
};

/// The type and first words of an error, which stay the same as the names and places in it change.
std::string kind_of(const std::exception& error) {
  const auto* placed = dynamic_cast<const ir::InputError*>(&error);
  std::string words = placed != nullptr ? placed->message() : error.what();
  words = words.substr(0, words.find_first_of("\n:0123456789"));
  return typeid(error).name() + words;
}

Failure failure_of(const Case& tested) {
  std::optional<ir::Program> program;
  try {
    const Trial trial(tested.kernel, tested.seed);
    program = trial.original();
    program = transforms::apply(*program, tested.schedule, tested.machine).program;
    trial.check_graph(*program);
    if (tested.is_compiled) {
      trial.check_compiled(*program, tested.machine);
    }
    return {};
  } catch (const std::exception& error) {
    return {kind_of(error),
            fmt::format("{}\n{}", error.what(), program ? to_string(*program) : "")};
  }
}

/// The source without each of the body's statements in turn, compound ones before their parts.
std::vector<std::string> without_a_statement(const std::string& source) {
  const auto next_line = [&](std::size_t line) { return source.find('\n', line) + 1; };
  const auto margin = [&](std::size_t line) {
    return line < source.size() ? source.find_first_not_of(' ', line) - line : 0;
  };
  std::vector<std::string> result;
  bool is_needed = false;
  for (std::size_t line = 0; line < source.size(); line = next_line(line)) {
    std::size_t end = next_line(line);
    const std::string_view text = std::string_view(source).substr(line, end - line);
    while (margin(end) > margin(line)) {
      end = next_line(end);
    }
    if (margin(line) > 0 && !is_needed) {
      result.push_back(source.substr(0, line) + source.substr(end));
    }
    // What follows these fills the array, or ends the loop.
    is_needed =
        text.find("np.empty") != std::string::npos || text.find("while") != std::string::npos;
  }
  return result;
}

std::vector<Case> smaller_cases(const Case& tested) {
  std::vector<Case> result;
  for (std::size_t step = 0; step < tested.schedule.size(); ++step) {
    transforms::Schedule& schedule = result.emplace_back(tested).schedule;
    schedule.erase(schedule.begin() + static_cast<std::ptrdiff_t>(step));
  }
  for (std::string& source : without_a_statement(tested.kernel.source)) {
    result.emplace_back(tested).kernel.source = std::move(source);
  }
  return result;
}

} // namespace

std::string to_string(const Case& tested) {
  return fmt::format("WEIR_RANDOM_SEED={}, {} for {}\n{}schedule:\n{}", tested.seed,
                     tested.is_compiled ? "compiled" : "scheduled",
                     tested.machine.gpu ? tested.machine.gpu->arch : tested.machine.arch,
                     tested.kernel.source, to_string(tested.schedule));
}

std::string reduce_failure(Case failing) {
  const std::string kind = failure_of(failing).kind;
  if (kind.empty()) {
    return "it does not fail a second time";
  }
  while (true) {
    const std::vector<Case> smaller = smaller_cases(failing);
    const auto found = std::ranges::find_if(
        smaller, [&](const Case& each) { return failure_of(each).kind == kind; });
    if (found == smaller.end()) {
      return fmt::format("reduced: {}{}", to_string(failing), failure_of(failing).report);
    }
    failing = *found;
  }
}

} // namespace weir::test
