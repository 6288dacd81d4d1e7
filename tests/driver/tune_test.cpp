#include "driver/check.hpp"
#include "driver/number.hpp"
#include "driver/tune/builder.hpp"
#include "driver/tune/reference.hpp"
#include "driver/tune/tuner.hpp"
#include "tests/support/kernel.hpp"

#include <cmath>

namespace weir::driver::tuning {
namespace {

using Kind = Verdict::Kind;
using test::says;

constexpr std::string_view smooth = R"(
    def smooth(A: float64[N, M], B: float64[N, M]):
        B[1:-1] = A[2:] + A[:-2])";

Arguments random_arguments(const ir::Program& program, const test::Sizes& sizes) {
  NamedValues values;
  for (const auto& [name, size] : sizes) {
    values[name] = array_of(ir::Scalar::of_integer(size));
  }
  return complete_arguments(program, values, 0);
}

/// What a reference that trusts one kernel makes of another's outputs, both interpreted.
Verdict verdict_on(std::string_view trusted_source, std::string_view other_source,
                   ir::MapOrder order = ir::MapOrder::Forward) {
  const ir::Program program = test::parse(trusted_source);
  const Arguments arguments = random_arguments(program, {{"N", 300}});
  const Kernel trusted(program, interpreting_engine(program));
  Bench bench(program, trusted, arguments);
  Reference reference(program, trusted, arguments, bench.outputs(), 300);
  bench.clear_results();
  bench.run({program, interpreting_engine(test::parse(other_source), order)}, 1);
  return reference.judge(bench.outputs());
}

Kind verdict_backwards(std::string_view source) {
  return verdict_on(source, source, ir::MapOrder::Backward).kind;
}

/// Searches until so many candidates have been tried, however long that takes.
Tuned tuned_for(int candidates, const ir::Program& program, const Options& options,
                const Arguments& arguments) {
  int tried = 0;
  return tune(program, options, arguments,
              {3600, [&](const TuneProgress& now) { tried = now.counts.tried; },
               [&] { return tried >= candidates; }});
}

void check_replay(const Tuned& tuned, const ir::Program& program, Options options,
                  const Arguments& arguments) {
  options.schedule = transforms::parse_schedule({"tuned", schedule_text(tuned)});
  CHECK_NOTHROW(
      check_outputs(program, arguments, outputs_of(compile(program, options), arguments)));
  CHECK(tuned.counts.failed_to_compile + tuned.counts.unverified + tuned.counts.wrong == 0);
}

TEST_CASE("a reference accepts what the program leaves open") {
  CHECK(verdict_backwards(R"(
      def total(A: float32[N]):
          s = float32(0)
          for i in map[0:N]:
              s += A[i] - 0.5
          return s)") == Kind::Agrees);
  CHECK(verdict_backwards(R"(
      def keep(A: float64[N], out: float64[N]):
          kept = weir.stream(float64)
          for i in map[0:N]:
              if A[i] > 0.5:
                  kept.push(A[i])
          return kept.drain(out))") == Kind::Agrees);
}

TEST_CASE("a reference names an element that is wrong") {
  const Verdict verdict = verdict_on(R"(
      def ramp(A: int64[N], B: int64[N]):
          for i in map[0:N]:
              B[i] = i)",
                                     R"(
      def ramp(A: int64[N], B: int64[N]):
          for i in map[0:N]:
              B[i] = min(i, 298))");
  CHECK(verdict.kind == Kind::Wrong);
  CHECK(verdict.difference == "B[299] is 298, but Auto() gives 299");
  CHECK(
      verdict_on("def f(A: float64[N]): return A * 2", "def f(A: float64[N]): return A * 2.000001")
          .kind == Kind::Wrong);
}

TEST_CASE("a reference does not blame Weir where the last bits decide the result") {
  const std::string start = GENERATE("abs(x) % 1", "(np.arange(N) + 1) / (N + 2)");
  const auto chaos = [&](const std::string& step) {
    return "def chaos(x: float64[N]):\n  x[:] = " + start +
           "\n  for t in range(200):\n    x[:] = " + step;
  };
  CHECK(verdict_on(chaos("3.9 * x * (1 - x)"), chaos("3.9 * (x - x * x)")).kind ==
        Kind::Unverified);
}

TEST_CASE("a reference does not blame Weir for a race that the author ruled out") {
  CHECK(verdict_backwards(R"(
      def scatter(A: float64[N], B: float64[N]):
          for i in map[0:N]:
              B[int(abs(A[i]) * 9) % N] = A[i])") == Kind::Unverified);
}

TEST_CASE("a builder compiles no code twice, and stops a call that runs too long", "[threads]") {
  const ir::Program program = test::parse(R"(
      def spin(A: float64[N, N], steps: int64):
          for t in range(steps):
              for i, j in map[0:N, 0:N]:
                  A[i, j] = np.sqrt(A[i, j] + 1))");
  Builder builder(program, {}, nullptr, program);
  const Kernel kernel = builder.build(program).value();
  CHECK_FALSE(builder.build(program));

  const auto call = [&](std::int64_t steps) {
    return outputs_of(kernel, random_arguments(program, {{"N", 200}, {"steps", steps}}));
  };
  CHECK_FALSE(builder.within(0.01, [&] { call(INT64_MAX); }));
  CHECK(builder.within(3600, [&] { call(2); }));
}

TEST_CASE("a search gives a schedule that replays", "[threads]") {
  const auto [source, sizes] = GENERATE(table<std::string_view, test::Sizes>({
      {smooth, {{"N", 37}, {"M", 70}}},
      {"def spectrum(X: complex128[M, N]): return abs(np.fft.fft(X))", {{"N", 24}, {"M", 5}}},
  }));
  const ir::Program program = test::parse(source);
  const Arguments arguments = random_arguments(program, sizes);
  const Tuned tuned = tuned_for(6, program, {}, arguments);
  CHECK(tuned.counts.tried >= 6);
  CHECK(tuned.best_seconds <= tuned.auto_seconds);
  check_replay(tuned, program, {}, arguments);
}

TEST_CASE("a search ends early when no edit gives new code") {
  const ir::Program program = test::parse("def twice(x: float64): return 2 * x");
  CHECK(tune(program, {}, random_arguments(program, {}), {3600}).counts.tried == 1);
}

TEST_CASE("a search with no time, or on a simulator, gives the optimiser's steps") {
  const ir::Program program = test::parse(smooth);
  const Arguments arguments = random_arguments(program, {{"N", 9}, {"M", 11}});
  const Options options{.target = GENERATE(Target::Cpu, Target::CudaSimulator)};
  const Tuned tuned = options.target == Target::Cpu ? tune(program, options, arguments, {0})
                                                    : tuned_for(3, program, options, arguments);
  CHECK(to_string(tuned.schedule) ==
        to_string(transforms::apply(program, automatic_schedule(), options.machine).schedule));
  CHECK(tuned.best_seconds == tuned.auto_seconds);
  check_replay(tuned, program, options, arguments);
}

TEST_CASE("a search refuses the interpreter, and a budget that is no time") {
  const ir::Program program = test::parse(smooth);
  const Arguments arguments = random_arguments(program, {{"N", 3}, {"M", 3}});
  CHECK_THROWS_WITH(tune(program, {.target = Target::Interpreter}, arguments),
                    says("nothing to tune"));
  for (const double seconds : {-1.0, HUGE_VAL, std::nan("")}) {
    CHECK_THROWS_WITH(tune(program, {}, arguments, {seconds}), says("cannot tune for"));
  }
}

} // namespace
} // namespace weir::driver::tuning
