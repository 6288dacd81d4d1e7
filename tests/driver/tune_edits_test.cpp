#include "driver/target.hpp"
#include "driver/tune/edits/proposer.hpp"
#include "tests/support/kernel.hpp"

namespace weir::driver::tuning {
namespace {

using transforms::Schedule;

constexpr std::string_view chain = R"(
    def chain(A: float64[N, M], B: float64[N, M], v: float64[N]):
        T = A * 2
        B[:] = T + 1
        v[:] = 0)";

Schedule steps(const std::string& text) {
  return transforms::parse_schedule({"steps", text});
}

std::string varied(const std::string& schedule, const Variation& variation) {
  const std::optional<Draft> draft =
      Draft(test::parse(chain), steps(schedule)).varied(variation, {});
  return draft ? to_string(draft->steps()) : "refused";
}

TEST_CASE("an edit goes before its anchor, in its place, or last") {
  const std::string schedule = "MapTiling(B_0=4)\nVectorize(B_1)\n";
  const Schedule unroll = steps("Unroll(B_0, by=2)");
  CHECK(varied(schedule, {{"Vectorize(B_1)", false, unroll}}) ==
        "MapTiling(B_0=4)\nUnroll(B_0, by=2)\nVectorize(B_1)\n");
  CHECK(varied(schedule, {{"Vectorize(B_1)", true, unroll}}) ==
        "MapTiling(B_0=4)\nUnroll(B_0, by=2)\n");
  CHECK(varied(schedule, {{.inserted = unroll}}) == schedule + "Unroll(B_0, by=2)\n");
}

TEST_CASE("a variation leaves out what is refused") {
  const Edit refused{.inserted = steps("Unroll(B_0, by=2)\nVectorize(nothing)")};
  CHECK(varied("", {refused}) == "refused");
  CHECK(varied("", {{"Vectorize(B_1)", true}}) == "refused");
  CHECK(varied("", {refused, {.inserted = steps("Vectorize(B_1)")}}) == "Vectorize(B_1)\n");
  CHECK(varied("MapTiling(B_0=4)\nParallelize(B_0_tile)\nVectorize(B_1)",
               {{"MapTiling(B_0=4)", true}}) == "Vectorize(B_1)\n");
}

TEST_CASE("a nest that an edit brings back is vectorised") {
  CHECK(varied("Inline(T)\nVectorize(B_1)", {{"Inline(T)", true}}) ==
        "Vectorize(B_1)\nVectorize(T_1)\n");
}

TEST_CASE("tidying drops only the steps that others override") {
  const Draft draft(test::parse(chain), steps("Unroll(B_1, by=2)\nLayout(T, pad=8)\n"
                                              "Unroll(B_1, by=4)\nLayout(T, order=(1, 0))"));
  CHECK(to_string(draft.tidied().steps()) ==
        "Layout(T, pad=8)\nUnroll(B_1, by=4)\nLayout(T, order=(1, 0))\n");
}

TEST_CASE("a survey finds where a call's work lies") {
  const ir::Program program = test::parse(R"(
      def product(A: float64[N, M], x: float64[M], y: float64[N]):
          for i, j in map[0:N, 0:M]:
              y[i] += A[i, j] * x[j]
          for k in map[0:N]:
              y[k] *= 2
          if N > 100:
              for l in map[0:N]:
                  y[l] = 0)");
  const Survey survey(program, {{"N", 10}, {"M", 1000}});
  CHECK(survey.share("j") > 0.99);
  CHECK(survey.share("k") < 0.01);
  CHECK(survey.share("l") == 0);
  CHECK_FALSE(survey.share("at"));
  CHECK(survey.trips("j") == 1000);
  CHECK(survey.longest_sum() == 1000);
}

TEST_CASE("a walk through proposed edits keeps the results") {
  const std::string_view source = GENERATE(as<std::string_view>{}, chain, R"(
      def product(A: complex128[N, M], B: complex128[M, N]):
          return A @ B)",
                                           R"(
      def heat(A: float64[N, M], B: float64[N, M]):
          for t in range(3):
              B[1:-1, 1:-1] = A[2:, 1:-1] + A[:-2, 1:-1] - A[1:-1, 2:]
              A[1:-1, 1:-1] = B[2:, 1:-1] + B[:-2, 1:-1] - B[1:-1, :-2])");
  const ir::Machine machine = machine_for(GENERATE(Target::Cpu, Target::CudaSimulator));
  const ir::Program program = test::parse(source);
  const ir::Substitution sizes{{"N", 200}, {"M", 300}};
  Draft draft(program, transforms::apply(program, steps("Auto()"), machine).schedule);
  Dice dice;
  for (int edits = 0; edits < 8;) {
    const Variation variation = propose({draft, machine, sizes}, dice);
    if (std::optional<Draft> next = draft.varied(variation, machine)) {
      draft = next->tidied();
      ++edits;
      INFO(to_string(draft.steps()));
      test::check_schedule(program, to_string(draft.steps()), {{{"N", 11}, {"M", 9}}});
    }
  }
}

} // namespace
} // namespace weir::driver::tuning
