#include "codegen/codegen.hpp"
#include "fft/specialise.hpp"
#include "ir/traverse.hpp"
#include "runtime/cache.hpp"
#include "tests/fft/reference.hpp"
#include "tests/runtime/sandbox.hpp"
#include "tests/support/targets.hpp"
#include "transforms/dft/estimate.hpp"

using namespace weir;
using namespace weir::test;
using fft::Kind;
using ir::Type;

namespace {

std::ptrdiff_t occurrences(std::string_view text, std::string_view part) {
  std::ptrdiff_t count = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

ir::Program estimated_program(const fft::Problem& problem, const ir::Machine& machine) {
  const fft::Rounds rounds = rounds_of(problem);
  const auto lines = lines_of(rounds.rounds.at(0).sweeps.at(0), problem.precision);
  return program_of(problem, rounds, {estimate(lines, machine)}, false);
}

} // namespace

TEST_CASE("an estimate compiles nothing, and is the same every time") {
  const ScopedCache cache;
  for (const std::int64_t n : {12, 97, 1234, 5 * 61 * 16}) {
    const fft::Problem problem = dense_problem(Type::Float32, {3, n}, {Kind::Dct2, Kind::Dst4});
    CHECK(to_string(fft::Plan(problem, {}).schedule()) ==
          to_string(fft::Plan(problem, {}).schedule()));
  }
  CHECK(runtime::cache_usage().entries == 0);
}

TEST_CASE("a search reports its progress, and is made only once") {
  const ScopedCache cache;
  std::vector<int> steps;
  int last_total = 0;
  const fft::Options options{.effort = fft::Effort::Measure, .progress = [&](int done, int total) {
                               steps.push_back(done);
                               last_total = total;
                             }};
  const fft::Problem problem = dense_problem(Type::Float64, {9, 37}, {{}, Kind::Backward});
  const fft::Plan found(problem, options);
  CHECK(error_in_epsilons(found) < 3);
  REQUIRE(steps.size() > 2);
  CHECK(std::ranges::is_sorted(steps));
  CHECK(steps.back() == last_total);

  steps.clear();
  CHECK(to_string(fft::Plan(problem, options).schedule()) == to_string(found.schedule()));
  CHECK(steps.empty());
}

TEST_CASE("the candidates for a prime are the dense matrix, Rader's rule and Bluestein's") {
  using fft::dft::Detour;
  const fft::dft::Lines lines{.transform = {Kind::Forward, 61}, .batch = {{ir::symbol("b"), 64}}};
  const auto all = candidates(lines, driver::machine_for(driver::Target::Cpu), 10);
  for (const Detour detour : {Detour::None, Detour::Rader, Detour::Bluestein}) {
    CHECK(std::ranges::count(all, detour, &fft::dft::Recipe::detour) > 0);
  }
}

TEST_CASE("every candidate fits its transform, on every kind of machine") {
  std::vector<ir::Machine> machines = gpu_machines();
  for (const char* arch : {"x86-64", "x86-64-v3", "x86-64-v4"}) {
    machines.push_back(driver::machine_for(driver::Target::Cpu, arch));
  }
  for (const ir::Machine& machine : machines) {
    for (const std::int64_t n :
         {1, 2, 17, 34, 251, 257, 4096, 89 * 89, 97 * 101 * 103, 720720, 999983, 1 << 30}) {
      for (const Kind kind : {Kind::Forward, Kind::RealBackward, Kind::Dct4}) {
        const fft::dft::Lines lines{.transform = {kind, n}};
        for (const fft::dft::Recipe& recipe :
             machine.gpu ? std::vector{estimate(lines, machine)} : candidates(lines, machine, 10)) {
          INFO(n << ": " << to_string(to_call(0, recipe)));
          CHECK_NOTHROW(require_fit(recipe, lines.transform));
        }
      }
    }
  }
}

TEST_CASE("a GPU's threads share the transform that fills a long table") {
  const ir::Machine machine = driver::machine_for(driver::Target::CudaSimulator);
  const ir::Program program =
      estimated_program(dense_problem(Type::Float32, {100'003}, {Kind::Forward}), machine);
  CHECK(ir::any_node(program.setup, [](const ir::Node& node) {
    const auto* loop = node.as<ir::Loop>();
    return loop != nullptr && loop->schedule.placement == ir::Placement::Thread;
  }));
}

TEST_CASE("a transform that fits shared memory is one kernel, and a longer one is two") {
  const auto [n, kernels] =
      GENERATE(std::pair{16, 1}, std::pair{1000, 1}, std::pair{4096, 1}, std::pair{1 << 16, 2});
  const ir::Machine machine = driver::machine_for(driver::Target::CudaSimulator);
  ir::Program program =
      estimated_program(dense_problem(Type::Float32, {100, n}, {{}, Kind::Forward}), machine);
  program.setup = {};
  CHECK(occurrences(codegen::generate_hosted_gpu(program, {machine}).device, "__global__") ==
        kernels);
}

TEST_CASE("lines are prefetched only where they outgrow the cache") {
  const ir::Machine machine = driver::machine_for(driver::Target::Cpu, "x86-64-v4");
  const auto hints = [&](std::int64_t batch) {
    const fft::Problem problem = dense_problem(Type::Float64, {batch, 256}, {{}, Kind::Forward});
    return occurrences(codegen::generate_hosted_cpp(estimated_program(problem, machine), {machine}),
                       "__builtin_prefetch");
  };
  CHECK(hints(32) == 0);
  CHECK(hints(32768) > 0);
}
