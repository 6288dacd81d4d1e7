// Random kernels under random schedules, against the interpreter.
//
// It tries the same kernels on every machine, unless WEIR_RANDOM_SECONDS gives it a time to fill or
// WEIR_RANDOM_SEED another first seed. A failure names its seed; with that and 0 seconds, just that
// kernel runs again.
#include "ir/format/json.hpp"
#include "runtime/files.hpp"
#include "runtime/host.hpp"
#include "runtime/machine.hpp"
#include "tests/random/failure.hpp"
#include "tests/random/gpu_schedules.hpp"
#include "tests/random/last_words.hpp"
#include "tests/random/schedules.hpp"
#include "tests/random/trial.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/targets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>

namespace weir::test {
namespace {

constexpr int schedules_per_kernel = 3;
constexpr int percent_compiled = 50;
constexpr int most_failures = 5;

std::uint64_t setting(const char* variable, std::uint64_t otherwise) {
  const std::string text = runtime::environment(variable);
  return text.empty() ? otherwise : std::stoull(text);
}

/// One for each width of vector. Code for vectors that this CPU lacks is made all the same, and the
/// C++ compiler cuts them to fit, so that only the wider instructions themselves go untested.
std::vector<ir::Machine> cpu_machines() {
  std::vector<ir::Machine> machines;
  for (const char* arch : {"x86-64", "x86-64-v3", "x86-64-v4"}) {
    ir::Machine& machine = machines.emplace_back(runtime::describe_machine(arch));
    try {
      runtime::require_runnable(machine);
    } catch (const ir::InputError&) {
      machine.arch = runtime::describe_machine().arch;
    }
  }
  return machines;
}

/// Makes small sizes act like large ones: they are shared among threads, and may overflow a cache.
ir::Machine miniature(ir::Machine machine, Random& random) {
  machine.threading_cycles = 0;
  if (random.chance(50)) {
    constexpr std::int64_t scale = 64;
    machine.l1_bytes /= scale;
    machine.l2_bytes /= 4 * scale;
    machine.l3_bytes /= scale * scale;
  }
  return machine;
}

using Tally = std::map<std::string, int>;

/// Tests one seed, and keeps in `current_` what it is trying.
class Explorer {
public:
  Explorer(std::uint64_t seed, const std::vector<ir::Machine>& machines, Tally& tally)
      : random_(seed),
        current_{seed, random_kernel(seed), miniature(random_.pick(machines), random_)},
        tally_(&tally) {}

  void explore() {
    std::optional<Trial> trial;
    check([&] {
      trial.emplace(current_.kernel, current_.seed);
      trial->check_graph(trial->original());
      ++(*tally_)["kernels"];
      (*tally_)["comparable samples"] += static_cast<int>(trial->comparable_samples());
    });
    const int percent_for_gpu = current_.machine.gpu ? 75 : 15;
    for (int round = 0; round < schedules_per_kernel && trial && !has_failed_; ++round) {
      current_.schedule.clear();
      current_.is_compiled = false;
      ir::Program program = trial->original();
      if (round > 0 && random_.chance(percent_for_gpu)) {
        schedule_for_gpu(*trial, program);
      } else {
        schedule_blindly(*trial, program, round == 0 ? 0 : random_.between(1, 10));
      }
      compile(*trial, program);
    }
  }

private:
  /// Reports a failure, and does nothing after one.
  void check(const std::function<void()>& action) {
    const LastWords if_it_crashes("STOPPED IN: " + to_string(current_));
    try {
      if (!has_failed_) {
        action();
      }
    } catch (const std::exception& error) {
      has_failed_ = true;
      ++(*tally_)["failures"];
      // Catch2 would wrap the lines, and the kernel could then not be pasted.
      fmt::print("FAILED: {}{}\n", to_string(current_), error.what());
      std::fflush(stdout);
      fmt::print("{}\n", reduce_failure(current_));
      std::fflush(stdout);
    }
  }

  void add_random_calls(const Trial& trial, ir::Program& program, int count) {
    for (int done = 0; done < count; ++done) {
      check([&] { current_.schedule.push_back(random_call(program, random_)); });
      check([&] { apply_last_call(trial, program); });
    }
  }

  void schedule_blindly(const Trial& trial, ir::Program& program, int random_calls) {
    add_random_calls(trial, program, random_calls);
    if (random_calls == 0 || random_.chance(20)) {
      current_.schedule.push_back({"Auto"});
      check([&] { apply_last_call(trial, program); });
    }
  }

  void schedule_for_gpu(const Trial& trial, ir::Program& program) {
    add_random_calls(trial, program, random_.pick({0, 0, 1, 2}));
    check([&] {
      for (const transforms::Call& call : random_gpu_schedule(program, random_)) {
        current_.schedule.push_back(call);
        program = transforms::apply(program, call);
        ++(*tally_)[call.step];
      }
      trial.check_graph(program);
    });
    add_random_calls(trial, program, random_.pick({0, 0, 1, 3}));
  }

  void compile(const Trial& trial, const ir::Program& program) {
    current_.is_compiled = current_.machine.gpu || random_.chance(percent_compiled);
    if (current_.is_compiled) {
      check([&] { trial.check_compiled(program, current_.machine); });
      const ir::Machine& machine = current_.machine;
      ++(*tally_)[machine.gpu ? "compiled for " + machine.gpu->arch
                              : fmt::format("compiled for {} bits", 8 * machine.vector_bytes)];
    }
  }

  void apply_last_call(const Trial& trial, ir::Program& program) {
    const transforms::Call call = current_.schedule.back();
    std::optional<transforms::Scheduled> result;
    try {
      result = transforms::apply(program, {call}, current_.machine);
    } catch (const transforms::Refusal&) {
      ir::ensure(call.step != "Auto", "the optimiser refused a program");
      current_.schedule.pop_back();
      return;
    }
    // What the optimiser chose takes its place, so that a failure is reduced to the step at fault.
    current_.schedule.pop_back();
    current_.schedule.insert(current_.schedule.end(), result->schedule.begin(),
                             result->schedule.end());
    if (call.step == "Auto") {
      check_replay(program, *result);
    }
    program = result->program;
    trial.check_graph(program);
    ++(*tally_)[call.step];
  }

  void check_replay(const ir::Program& before, const transforms::Scheduled& chosen) const {
    const auto printed = transforms::parse_schedule({"schedule", to_string(chosen.schedule)});
    ir::Program replayed = transforms::apply(before, printed, current_.machine).program;
    replayed.scheduled = chosen.program.scheduled; // no step may have been chosen
    ir::ensure(to_json(replayed) == to_json(chosen.program),
               "replaying the optimiser's schedule gives another graph");
  }

  Random random_;
  Case current_;
  Tally* tally_;
  bool has_failed_ = false;
};

void explore_seeds(const std::vector<ir::Machine>& machines, std::uint64_t default_kernels) {
  const runtime::TemporaryFolder cache;
  // NOLINTBEGIN(concurrency-mt-unsafe): there are no other threads yet
  setenv("WEIR_CACHE_DIR", cache.path().c_str(), 1);
  setenv("OMP_NUM_THREADS", "2", 0);
  // NOLINTEND(concurrency-mt-unsafe)

  using Clock = std::chrono::steady_clock;
  const bool is_timed = !runtime::environment("WEIR_RANDOM_SECONDS").empty();
  const auto end = Clock::now() + std::chrono::seconds(setting("WEIR_RANDOM_SECONDS", 0));
  const std::uint64_t first = setting("WEIR_RANDOM_SEED", 1);
  Tally tally;
  std::uint64_t seed = first;
  const auto has_more = [&] {
    return is_timed ? Clock::now() < end : seed - first < default_kernels;
  };
  for (; seed == first || (has_more() && tally["failures"] < most_failures); ++seed) {
    Explorer(seed, machines, tally).explore();
  }
  fmt::print("seeds {} to {}: {}\n", first, seed - 1, tally);
  CHECK(tally["failures"] == 0);
  // A generator whose kernels mostly fault or round would test nothing.
  CHECK(tally["comparable samples"] + 8 >= 2 * tally["kernels"]);
}

} // namespace

TEST_CASE("random kernels keep their results under random schedules", "[cpu]") {
  explore_seeds(cpu_machines(), 80);
}

TEST_CASE("random kernels keep their results on GPUs", "[gpu]") {
  explore_seeds(gpu_machines(), 24);
}

} // namespace weir::test
