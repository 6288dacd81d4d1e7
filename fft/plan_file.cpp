#include "fft/plan_file.hpp"

#include "fft/problem_text.hpp"
#include "fft/refuse.hpp"
#include "fft/request.hpp"
#include "transforms/dft/recipe.hpp"

#include <boost/crc.hpp>

#include <algorithm>
#include <charconv>
#include <climits>
#include <deque>

namespace weir::fft {
namespace {

// A file is a list of statements, `keyword value;`. Any run of white space counts as one space,
// since editors change line ends, and Fortran programs read wisdom as padded records.
constexpr std::string_view magic = "weir-plans ";
constexpr std::string_view checksum_keyword = "checksum ";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr int version = 1;

using Statements = std::deque<std::string>;

bool is_space(int character) {
  return character == ' ' || (character >= '\t' && character <= '\r');
}

/// zlib's CRC-32 of the statements, each with its semicolon.
std::string checksum_of(const Statements& statements) {
  boost::crc_32_type crc;
  for (const std::string& statement : statements) {
    crc.process_bytes(statement.data(), statement.size());
    crc.process_byte(';');
  }
  return fmt::format("{}{:08x}", checksum_keyword, crc.checksum());
}

/// Short lines: Fortran's readers cut off long ones.
std::string laid_out(std::string statement) {
  if (statement.starts_with("problem ")) {
    for (std::size_t at = 0; (at = statement.find(") ", at)) != std::string::npos; ++at) {
      statement.replace(at + 1, 1, "\n                ");
    }
  }
  const bool opens = statement.starts_with("problem ") || statement.starts_with(checksum_keyword);
  return fmt::format("{}{};\n", opens ? "\n" : "", statement);
}

int natural_number(std::string_view text) {
  int number = -1;
  std::from_chars(text.data(), text.data() + text.size(), number);
  if (number < 0 || std::to_string(number) != text) {
    refuse("the plan file is damaged: {:?} is not a number from 0 to {}", text.substr(0, 40),
           INT_MAX);
  }
  return number;
}

class Reader {
public:
  explicit Reader(const std::function<int()>& next) : next_(next) {}

  /// Those between the header and the checksum.
  Statements checked_statements() {
    Statements statements{header()};
    std::string last = statement();
    for (; !last.starts_with(checksum_keyword); last = statement()) {
      statements.push_back(std::move(last));
    }
    if (last != checksum_of(statements)) {
      refuse("the plan file is damaged: its checksum does not match");
    }
    statements.pop_front();
    return statements;
  }

private:
  int next() {
    if (++count_ > most_plan_file_bytes) {
      refuse("the plan file is past the limit of {} MiB", most_plan_file_bytes >> 20);
    }
    return next_();
  }

  std::string header() {
    int character = next();
    for (const char byte : byte_order_mark) {
      character = character == static_cast<unsigned char>(byte) ? next() : character;
    }
    while (is_space(character)) {
      character = next();
    }
    if (character < 0) {
      refuse("the plan file is empty");
    }
    for (const char expected : magic.substr(0, magic.size() - 1)) {
      if (character >= 0 && character != expected) {
        refuse("this is not a plan file of Weir's, which begins with '{}{};'", magic, version);
      }
      character = next();
    }
    const std::string number = statement();
    if (!is_space(character) || natural_number(number) == 0) {
      refuse("the plan file is damaged: it has no version");
    }
    if (natural_number(number) > version) {
      refuse("the plan file has version {}, from a newer Weir; this one reads up to version {}",
             number, version);
    }
    return std::string(magic) + number;
  }

  std::string statement() {
    std::string text;
    bool after_space = false;
    for (int character = next(); character != ';'; character = next()) {
      if (character < 0) {
        refuse("the plan file is truncated: it ends before its checksum does");
      }
      if (!is_space(character)) {
        text.append(after_space && !text.empty() ? " " : "") += static_cast<char>(character);
      }
      after_space = is_space(character);
    }
    return text;
  }

  const std::function<int()>& next_;
  std::size_t count_ = 0;
};

bool comes_next(const Statements& rest, std::string_view keyword) {
  return !rest.empty() && rest.front().starts_with(keyword);
}

std::string take(Statements& rest, std::string_view keyword) {
  if (!comes_next(rest, keyword)) {
    refuse("its {}is missing", keyword);
  }
  std::string value = rest.front().substr(keyword.size());
  rest.pop_front();
  return value;
}

SavedPlan take_plan(Statements& rest) {
  std::optional<Problem> problem = parse_problem(take(rest, "problem "));
  if (!problem) {
    refuse("its problem is misspelt");
  }
  validate(*problem);
  SavedPlan plan{*std::move(problem), effort_named(take(rest, "effort ")),
                 natural_number(take(rest, "threads "))};
  std::string steps;
  while (comes_next(rest, "step ")) {
    steps += take(rest, "step ") + '\n';
  }
  plan.schedule = transforms::parse_schedule({"<the plan's steps>", steps});
  return plan;
}

bool suits(const transforms::Schedule& schedule, const ir::Machine& machine) {
  return std::ranges::all_of(schedule, [&](const transforms::Call& call) {
    return transforms::dft::recipe_of(call).for_gpu == machine.gpu.has_value();
  });
}

/// Of several that would do, the one for these threads.
SavedPlan find_plan(std::string_view text, const Problem& problem, const Options& options) {
  std::vector<SavedPlan> plans = read_plans(text);
  const std::string only = plans.size() == 1 ? to_string(plans[0].problem) : "";
  std::erase_if(plans, [&](const SavedPlan& plan) { return plan.problem != problem; });
  if (plans.empty()) {
    refuse("the plan file has no plan for this transform, which is\n  {}{}", to_string(problem),
           only.empty() ? "" : "\nIts plan is for\n  " + only);
  }
  std::erase_if(plans,
                [&](const SavedPlan& plan) { return !suits(plan.schedule, options.machine); });
  if (plans.empty()) {
    refuse("the plan was made for a {}, and the target is {}", options.machine.gpu ? "CPU" : "GPU",
           driver::info_of(options.target).name);
  }
  const auto best = std::ranges::find(plans, options.threads, &SavedPlan::threads);
  return best != plans.end() ? *best : plans.front();
}

} // namespace

std::string write_plans(std::span<const SavedPlan> plans) {
  Statements statements{fmt::format("{}{}", magic, version)};
  for (const SavedPlan& plan : plans) {
    statements.push_back("problem " + to_string(plan.problem));
    statements.push_back(fmt::format("effort {}", name(plan.effort)));
    statements.push_back(fmt::format("threads {}", plan.threads));
    for (const transforms::Call& call : plan.schedule) {
      statements.push_back("step " + to_string(call));
    }
  }
  statements.push_back(checksum_of(statements));
  std::string text;
  for (const std::string& statement : statements) {
    text += laid_out(statement);
  }
  return text;
}

std::vector<SavedPlan> read_plans(const std::function<int()>& next) {
  Statements rest = Reader(next).checked_statements();
  std::vector<SavedPlan> plans;
  try {
    while (!rest.empty()) {
      plans.push_back(take_plan(rest));
    }
  } catch (const ir::InputError& error) {
    refuse("plan {} of the plan file is not valid: {}", plans.size() + 1, error.message());
  }
  return plans;
}

std::vector<SavedPlan> read_plans(std::string_view text) {
  std::size_t taken = 0;
  std::vector<SavedPlan> plans = read_plans(
      [&] { return taken < text.size() ? static_cast<unsigned char>(text[taken++]) : -1; });
  if (!std::ranges::all_of(text.substr(taken), is_space)) {
    refuse("the plan file is damaged: it goes on after its checksum");
  }
  return plans;
}

Planned make_plan(const Problem& problem, Options options,
                  std::optional<std::string_view> imported) {
  if (imported) {
    SavedPlan saved = find_plan(*imported, problem, options);
    options.effort = saved.effort;
    return {Plan(problem, options, saved.schedule), std::move(saved)};
  }
  const Plan plan(problem, options);
  return {plan, {problem, options.effort, options.threads, plan.schedule()}};
}

} // namespace weir::fft
