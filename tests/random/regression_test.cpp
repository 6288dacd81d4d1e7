// Cases that the random test once found, reduced.
#include "runtime/machine.hpp"
#include "tests/random/trial.hpp"
#include "tests/support/kernel.hpp"

namespace weir::test {
namespace {

void check_case(std::string_view source, std::string_view schedule = {}) {
  ir::Machine machine = runtime::describe_machine();
  machine.threading_cycles = 0;
  const Trial trial({dedent(source), {}}, 1);
  REQUIRE(trial.comparable_samples() > 0);
  const ir::Program program = scheduled(trial.original(), schedule, machine);
  CHECK_NOTHROW(trial.check_graph(program));
  CHECK_NOTHROW(trial.check_compiled(program, machine));
}

} // namespace

TEST_CASE("folding the fill of a Reduce expands it") {
  check_case(R"(
      def f(A: int64[N, M], B: int64[N]):
          B[:] = np.sum(A, axis=1))",
             "FoldFill(B)");
}

} // namespace weir::test
