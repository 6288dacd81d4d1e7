// Measures the FFT library beside FFTW, MKL, ducc0 and SciPy. `--help` gives the usage.
#include "bench/fft/groups.hpp"

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <algorithm>

namespace weir::bench {
namespace {

constexpr auto footer =
    R"(Groups: powers, large, smooth, primes, factors, real, convolution (or `speed` for these seven),
planning, accuracy, workspace, and search, which runs only if it is named. `all` names every one.

A case is KIND:LENGTH[,LENGTH...][xBATCH][:f32|:f64], as in c2c:1024x8:f64, r2c:128,128,128 or
dct2:2^20. The kinds are c2c, ic2c, r2c, c2r, dct2 and conv. Cases take the place of the named
groups' own. With no group they are raced.

Speeds are in GFLOP/s, counting 5 N log2 N for a complex transform and half of that for a real one.
`peak` is Weir's share of the FMA peak, and `copy` its speed beside a plain copy of the same data.)";

struct Request {
  std::vector<std::string> words;
  std::vector<std::string> kinds;
  std::vector<std::string> sizes;
  std::vector<std::string> precisions;
  std::vector<std::string> efforts;
  std::vector<std::string> schedules;
  Settings settings;
  bool is_quick = false;
  bool is_cold = false;
  bool forgets_wisdom = false;
};

template <class T, class Value>
bool allows(const std::vector<T>& choices, const Value& value) {
  return choices.empty() || std::ranges::count(choices, value) > 0;
}

bool names(const std::string& word, const Group& group) {
  return word == group.name || word == "all" || (word == "speed" && group.measure == time_runs);
}

void filter(std::vector<Case>& cases, const Request& request) {
  std::vector<Lengths> sizes(request.sizes.size());
  std::ranges::transform(request.sizes, sizes.begin(), parse_lengths);
  std::erase_if(cases, [&](const Case& tested) {
    return !allows(request.kinds, name_of(tested.operation)) || !allows(sizes, tested.lengths) ||
           !allows(request.precisions, short_name(tested.precision));
  });
}

std::vector<Group> chosen_groups(const Request& request) {
  std::vector<Group> groups = all_groups();
  std::vector<Case> cases;
  for (const std::string& word : request.words) {
    if (std::ranges::none_of(groups, [&](const Group& group) { return names(word, group); })) {
      std::ranges::copy(parse_cases(word), std::back_inserter(cases));
    }
  }
  std::erase_if(groups, [&](const Group& group) {
    const auto names_it = [&](const std::string& word) { return names(word, group); };
    return request.words.empty() ? group.measure == time_search
                                 : std::ranges::none_of(request.words, names_it);
  });
  if (!cases.empty()) {
    const bool races =
        std::erase_if(groups, [](const Group& group) { return group.goal.has_value(); }) > 0;
    if (races || groups.empty()) {
      groups.push_back({"cases", time_runs, {}});
    }
  }
  for (Group& group : groups) {
    if (!cases.empty()) {
      group.cases = cases;
    }
    filter(group.cases, request);
  }
  std::erase_if(groups, [](const Group& group) { return group.cases.empty(); });
  if (groups.empty()) {
    throw ir::InputError("no case has that kind, size and precision");
  }
  return groups;
}

std::optional<transforms::Schedule> schedule_of(std::string text) {
  if (text == "auto") {
    return std::nullopt;
  }
  std::ranges::replace(text, ';', '\n');
  return transforms::parse_schedule({"--schedule", text});
}

Settings settings_of(const Request& request) {
  Settings settings = request.settings;
  std::erase_if(settings.efforts,
                [&](fft::Effort effort) { return !allows(request.efforts, name_of(effort)); });
  if (!request.schedules.empty()) {
    settings.schedules.resize(request.schedules.size());
    std::ranges::transform(request.schedules, settings.schedules.begin(), schedule_of);
    if (request.efforts.empty()) {
      settings.efforts = {fft::Effort::Measure};
    }
  }
  if (request.is_quick) {
    settings.pace = {.rounds = 5, .seconds_per_turn = 0.002, .patience = 0.2};
  }
  return settings;
}

int run(const Request& request) {
  const std::vector<Group> groups = chosen_groups(request);
  Bench bench{settings_of(request)};
  std::optional<ColdCache> cold;
  if (request.is_cold) {
    cold.emplace();
  }
  if (request.forgets_wisdom) {
    forget_fftw_wisdom();
  }
  for (const Group& group : groups) {
    fmt::print("\n{}\n", group.name);
    for (const Case& tested : group.cases) {
      bench.report.attempt(name_of(tested), [&] {
        if (tested.operation == Operation::Convolution && group.measure != time_runs) {
          throw ir::InputError("a convolution has no plan, and can only be raced");
        }
        group.measure(bench, group, tested);
      });
    }
  }
  bench.report.print();
  return bench.report.has_failed() ? 1 : 0;
}

void declare_options(CLI::App& app, Request& request) {
  const auto repeated = [&](const char* name, auto& values, const char* help) {
    return app.add_option(name, values, help)->allow_extra_args(false);
  };
  const auto list = [&](const char* name, auto& values, const char* help) {
    return repeated(name, values, help)->delimiter(',');
  };
  std::vector<std::string> peers = peer_names();
  peers.emplace_back("none");
  Settings& settings = request.settings;
  app.add_option("GROUP_OR_CASE", request.words, "What to measure; by default all but search");
  list("-k,--kind", request.kinds, "Only these kinds, as in r2c,c2r");
  repeated("-n,--size", request.sizes, "Only this size, as in 2^20 or 1024,1024; may be repeated");
  list("-p,--precision", request.precisions, "Only this precision")
      ->check(CLI::IsMember({"f32", "f64"}));
  list("-t,--threads", settings.threads, "These numbers of threads; by default 1,2")
      ->check(CLI::Range(1, 1024));
  list("-e,--effort", request.efforts, "Only this effort")
      ->check(CLI::IsMember({"measure", "estimate"}));
  list("--peer", settings.peers, "These peers, whatever the effort")->check(CLI::IsMember(peers));
  repeated("-s,--schedule", request.schedules,
           "Race these steps, parted by ';', or `auto` for the planner's; may be repeated");
  app.add_flag("-x,--explain", settings.explains, "Print each plan's schedule");
  app.add_flag("-q,--quick", request.is_quick, "Race for about 0.1 s a line");
  app.add_flag("--cold", request.is_cold, "Give Weir an empty cache, so that it searches again");
  app.add_flag("--forget-wisdom", request.forgets_wisdom,
               "Have FFTW measure again, as it should if the machine was busy");
  app.footer(footer);
}

} // namespace
} // namespace weir::bench

int main(int argc, char** argv) try {
  weir::bench::Request request;
  CLI::App app("Measures the FFT library beside FFTW, MKL, ducc0 and SciPy.");
  weir::bench::declare_options(app, request);
  CLI11_PARSE(app, argc, argv);
  return weir::bench::run(request);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  std::fputs("\n", stderr);
  return 1;
}
