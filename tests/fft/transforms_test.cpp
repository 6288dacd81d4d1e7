#include "fft/chain/chain.hpp"
#include "tests/fft/reference.hpp"
#include "tests/runtime/sandbox.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/targets.hpp"

#include <fmt/format.h>

using namespace weir;
using namespace weir::test;
using fft::Kind;
using ir::Type;

namespace {

constexpr double allowed_epsilons = 4;
constexpr int kind_count = static_cast<int>(Kind::Hartley) + 1;

void check(const fft::Plan& plan) {
  INFO(to_string(plan.problem()) << "\n" << to_string(plan.schedule()));
  CHECK(error_in_epsilons(plan) < allowed_epsilons);
}

fft::Options options_for(driver::Target target) {
  return {.target = target, .machine = driver::machine_for(target)};
}

fft::Plan scheduled(const fft::Problem& problem, const std::string& schedule,
                    const fft::Options& options) {
  return {problem, options, transforms::parse_schedule({"schedule", schedule})};
}

/// The estimated recipes, compiled for this problem alone.
fft::Plan specialised(const fft::Problem& problem, fft::Options options = {}) {
  const transforms::Schedule schedule = fft::Plan(problem, options).schedule();
  options.effort = fft::Effort::Measure;
  return {problem, options, schedule};
}

/// Of every instruction set that this host runs.
std::vector<ir::Machine> cpu_machines(bool must_chain) {
  std::vector<ir::Machine> machines{driver::machine_for(driver::Target::Cpu)};
  for (const char* arch : {"x86-64-v3", "x86-64"}) {
    const ir::Machine machine = driver::machine_for(driver::Target::Cpu, arch);
    if (machine.vector_bytes < machines.front().vector_bytes &&
        (!must_chain || fft::chain::serves(machine))) {
      machines.push_back(machine);
    }
  }
  return machines;
}

class RandomProblems {
public:
  explicit RandomProblems(std::uint64_t seed) : random_(seed) {}

  fft::Problem next() {
    fft::Problem problem{.precision = chance(2) ? Type::Float32 : Type::Float64,
                         .dimensions = dimensions(),
                         .in_place = chance(3),
                         .scale = chance(2) ? 1 : 0.375,
                         .orthogonal = chance(3)};
    problem.split_input = !reads_reals(problem) && chance(4);
    problem.split_output =
        !writes_reals(problem) &&
        (problem.in_place && !reads_reals(problem) ? problem.split_input : chance(4));
    lay_out(problem, true);
    lay_out(problem, false);
    if (problem.in_place && reads_reals(problem) == writes_reals(problem) && !chance(4)) {
      for (fft::Dimension& dimension : problem.dimensions) {
        dimension.output_stride = dimension.input_stride;
      }
    }
    return problem;
  }

private:
  std::int64_t below(std::int64_t count) { return static_cast<std::int64_t>(random_() % count); }
  bool chance(int one_in) { return below(one_in) == 0; }

  std::vector<fft::Dimension> dimensions() {
    const std::int64_t rank = 1 + below(3);
    const std::int64_t main = below(rank);
    const auto kind = static_cast<Kind>(chance(3) ? below(kind_count) : below(4));
    const auto other_kind = [&] {
      return kind >= Kind::Dct1 ? static_cast<Kind>(4 + below(kind_count - 4))
                                : static_cast<Kind>(static_cast<int>(kind) % 2);
    };
    std::vector<fft::Dimension> all(rank);
    for (std::int64_t d = 0; d < rank; ++d) {
      all[d].kind = d == main ? kind : chance(2) ? std::optional(other_kind()) : std::nullopt;
      all[d].length =
          1 + below(d == main ? 420 / (rank * rank) : 22) + (all[d].kind == Kind::Dct1 ? 1 : 0);
    }
    return all;
  }

  /// In any order, with gaps and perhaps backwards.
  void lay_out(fft::Problem& problem, bool is_input) {
    const bool is_single = is_input ? reads_reals(problem) || problem.split_input
                                    : writes_reals(problem) || problem.split_output;
    std::vector<fft::Dimension*> order;
    for (fft::Dimension& dimension : problem.dimensions) {
      order.insert(order.begin() + (chance(2) ? below(std::ssize(order) + 1) : 0), &dimension);
    }
    std::int64_t stride = std::int64_t{is_single ? 1 : 2} * (chance(5) ? 3 : 1);
    for (fft::Dimension* d : order) {
      const Kind kind = d->kind.value_or(Kind::Forward);
      (is_input ? d->input_stride : d->output_stride) = chance(8) ? -stride : stride;
      stride *= (is_input ? input_length(kind, d->length) : output_length(kind, d->length)) +
                (chance(4) ? 1 : 0);
    }
  }

  std::mt19937_64 random_;
};

std::uint64_t from_environment(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name); // NOLINT(concurrency-mt-unsafe)
  return text != nullptr ? std::stoull(text) : otherwise;
}

/// Runs `count` problems, or WEIR_FFT_ROUNDS times as many from WEIR_RANDOM_SEED.
void for_random_problems(int count,
                         const std::function<void(const fft::Problem&, std::uint64_t)>& test) {
  const std::uint64_t first = from_environment("WEIR_RANDOM_SEED", 1000 * std::uint64_t(count));
  for (std::uint64_t seed = first; seed < first + count * from_environment("WEIR_FFT_ROUNDS", 1);
       ++seed) {
    const fft::Problem problem = RandomProblems(seed).next();
    INFO("seed " << seed << ": " << to_string(problem));
    test(problem, seed);
  }
}

} // namespace

TEST_CASE("every kind is right at every short length") {
  for (const ir::Machine& machine : cpu_machines(true)) {
    for (int number = 0; number < kind_count; ++number) {
      const auto kind = static_cast<Kind>(number);
      for (std::int64_t n = kind == Kind::Dct1 ? 2 : 1; n <= 40; ++n) {
        const Type precision =
            (n + machine.vector_bytes / 32) % 3 == 0 ? Type::Float32 : Type::Float64;
        check(
            {dense_problem(precision, {n % 2 == 0 ? 1 : 5, n}, {{}, kind}), {.machine = machine}});
      }
    }
  }
}

TEST_CASE("estimated plans are right for random kinds, sizes, strides and axes") {
  const std::vector<ir::Machine> machines = cpu_machines(true);
  for_random_problems(400, [&](const fft::Problem& problem, std::uint64_t seed) {
    check({problem, {.machine = machines[seed % machines.size()]}});
  });
}

TEST_CASE("specialised plans are right for random problems") {
  const std::vector<ir::Machine> machines = cpu_machines(false);
  for_random_problems(30, [&](const fft::Problem& problem, std::uint64_t seed) {
    check(specialised(problem, {.machine = machines[seed % machines.size()]}));
  });
}

TEST_CASE("GPUs are right for random problems", "[gpu]") {
  const std::vector<ir::Machine> machines = gpu_machines();
  for_random_problems(12, [&](const fft::Problem& problem, std::uint64_t seed) {
    const ir::Machine& machine = machines[seed % machines.size()];
    check({problem, {.target = target_for(machine), .machine = machine}});
  });
}

TEST_CASE("long lines are right, on one thread and on several") {
  const auto [kind, n] = GENERATE(
      std::pair{Kind::Forward, 1 << 15}, std::pair{Kind::Backward, 30000},
      std::pair{Kind::RealForward, 1 << 16}, std::pair{Kind::RealBackward, 3 * 3 * 3 * 729});
  const fft::Problem problem = dense_problem(Type::Float64, {n}, {kind}, n % 3 == 0);
  check({problem, {.threads = 1}});
  check({problem, {.threads = 3}});
  check(specialised(problem, {.threads = 3}));
}

TEST_CASE("a large prime factor is a radix where its cofactor or the batch can fill the lanes") {
  const auto [kind, batch, n] = GENERATE(table<Kind, int, int>({
      {Kind::Forward, 1, 32 * 257},
      {Kind::Backward, 1, 1000 * 263},
      {Kind::Backward, 1, 97 * 107},
      {Kind::Forward, 31, 2 * 97},
      {Kind::Dct2, 3, 60 * 107},
  }));
  for (const ir::Machine& machine : cpu_machines(true)) {
    const Type precision = machine.vector_bytes == 32 ? Type::Float32 : Type::Float64;
    const fft::Plan plan(dense_problem(precision, {batch, n}, {{}, kind}, batch == 3),
                         {.machine = machine});
    CHECK(fft::dft::recipe_of(plan.schedule().front()).detour == fft::dft::Detour::None);
    check(plan);
  }
  check(specialised(dense_problem(Type::Float64, {batch, n}, {{}, kind})));
}

TEST_CASE("long lines of every kind agree with the same lines in place, which need a workspace") {
  for (int number = 0; number < kind_count; ++number) {
    for (const std::int64_t n : {40960, 40961}) {
      const auto kind = static_cast<Kind>(number);
      INFO("kind " << number << ", n = " << n);
      std::vector<double> x(2 * n + 2);
      std::ranges::generate(x, [j = 0.0]() mutable { return std::sin(std::pow(++j, 1.5)); });
      std::vector<double> y(output_length(kind, n) * (writes_reals(kind) ? 1 : 2));
      fft::Plan(dense_problem(Type::Float64, {n}, {kind}), {}).run({x.data(), nullptr, y.data()});
      fft::Plan(dense_problem(Type::Float64, {n}, {kind}, true), {})
          .run({x.data(), nullptr, x.data()});
      const bool agree = std::equal(y.begin(), y.end(), x.begin(),
                                    [](double a, double b) { return std::abs(a - b) < 1e-11; });
      CHECK(agree);
    }
  }
}

TEST_CASE("slices of several dimensions are right") {
  const auto [kind, last] = GENERATE(std::pair{Kind::Forward, Kind::Forward},
                                     std::pair{Kind::Backward, Kind::RealBackward});
  const fft::Problem problem =
      dense_problem(Type::Float32, {8, 64, 66}, {kind, kind, last}, GENERATE(false, true));
  check({problem, {.threads = 2}});
  check(specialised(problem));
}

TEST_CASE("any recipe gives the same transform on any target", "[gpu]") {
  const auto [kind, n, recipe] = GENERATE(table<Kind, int, std::string>({
      {Kind::Forward, 60, "radices=(3, 4, 5), lanes=4, vectors=2"},
      {Kind::Backward, 60, "columns=(2, 3), radices=(10,), lanes=4"},
      {Kind::Forward, 35, "radices=(35,), lanes=2"},
      {Kind::Forward, 97, "radices=(97,), lanes=4"},
      {Kind::Backward, 3 * 107, "radices=(107, 3), lanes=2, vectors=2"},
      {Kind::Forward, 4 * 97, "radices=(2, 97, 2), lanes=4"},
      {Kind::Forward, 5 * 107, "columns=(107,), radices=(5,), lanes=4"},
      {Kind::RealBackward, 3 * 97, "columns=(3,), radices=(97,), lanes=4"},
      {Kind::Dct2, 4 * 107, "radices=(107, 2), lanes=2, on=gpu"},
      {Kind::Backward, 13, "by=rader, columns=(3,), radices=(4,), lanes=2"},
      {Kind::RealForward, 22, "by=bluestein, radices=(4, 6), lanes=8, on=gpu"},
      {Kind::Dct3, 74, "by=rader, columns=(6,), radices=(2, 3), lanes=4, on=gpu"},
  }));
  const fft::Problem problem = dense_problem(Type::Float64, {11, n}, {{}, kind});
  const std::string schedule = fmt::format("Dft(1, {})", recipe);
  check(scheduled(problem, schedule, options_for(driver::Target::Interpreter)));
  check(scheduled(problem, schedule, {}));
  check(scheduled(problem, schedule, options_for(target_for(gpu_machines().front()))));
  const ScopedVariable no_jit("WEIR_JIT", "0");
  check(scheduled(problem, schedule, {}));
}
