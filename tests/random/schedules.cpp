#include "tests/random/schedules.hpp"

#include "ir/traverse.hpp"

namespace weir::test {
namespace {

using transforms::Call;
using transforms::Value;

/// Arguments with few sensible values, which candidates mostly leave to their defaults.
void add_option(Call& call, Random& random) {
  struct Option {
    std::string_view step;
    std::string keyword;
    std::vector<Value> values;
  };
  const std::vector<Option> options{
      {"Vectorize", "width", {2, 4, 8, 16}},
      {"Unroll", "by", {2, 3, 4}},
      {"LocalStorage", "storage", {"register", "register", "stack", "heap", "shared"}},
  };
  for (const Option& option : options) {
    const auto is_given = [&](const auto& keyword) { return keyword.first == option.keyword; };
    if (option.step == call.step &&
        (std::erase_if(call.keywords, is_given) > 0 || random.chance(50))) {
      call.keywords.emplace_back(option.keyword, random.pick(option.values));
    }
  }
}

void vary(Value& value, Random& random) {
  if (std::holds_alternative<std::int64_t>(value)) {
    value = random.pick<std::int64_t>({1, 2, 2, 3, 4, 4, 5, 8, 8, 16});
  } else if (auto* tuple = std::get_if<std::vector<transforms::Atom>>(&value)) {
    *tuple = random.shuffled(*tuple);
  }
}

} // namespace

bool has_two_unrolled_loops(const ir::Block& block) {
  int count = 0;
  return any_node(block, [&](const ir::Node& node) {
    const auto* loop = node.as<ir::Loop>();
    return loop != nullptr && loop->schedule.unroll != 1 && ++count == 2;
  });
}

Call random_call(const ir::Program& program, Random& random) {
  const std::vector<transforms::Step> table(transforms::steps().begin(), transforms::steps().end());
  for (const transforms::Step& step : random.shuffled(table)) {
    if (step.name == "Unroll" && has_two_unrolled_loops(program.body)) {
      continue;
    }
    if (const transforms::Schedule calls = step.candidates(program); !calls.empty()) {
      Call call = random.pick(calls);
      for (auto& [keyword, value] : call.keywords) {
        vary(value, random);
      }
      add_option(call, random);
      return call;
    }
  }
  return {"Auto"};
}

} // namespace weir::test
