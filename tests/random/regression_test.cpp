// That the random test can fail, and the cases that it once found, reduced.
#include "runtime/machine.hpp"
#include "tests/random/trial.hpp"
#include "tests/support/kernel.hpp"
#include "tests/support/targets.hpp"
#include "transforms/step.hpp"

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

TEST_CASE("a trial notices a wrong result") {
  const std::string head = "def f(A: weir.split(complex64[N]), B: weir.strided(float32[N])):\n";
  const Trial trial({head + "  B[1:] += A[1:].imag", {}}, 1);
  const ir::Program wrong = parse(head + "  B[1:] += A[:-1].imag");
  CHECK_THROWS_WITH(trial.check_graph(wrong), says("the interpreter gives a wrong result\nB has"));
  CHECK_THROWS_WITH(trial.check_compiled(wrong, runtime::describe_machine()),
                    says("the compiled kernel gives a wrong result\nB has"));
}

TEST_CASE("folding the fill of a Reduce expands it") {
  check_case(R"(
      def f(A: int64[N, M], B: int64[N]):
          B[:] = np.sum(A, axis=1))",
             "FoldFill(B)");
}

TEST_CASE("a fill that goes through a buffer is not turned into a copy") {
  const ir::Program staged =
      scheduled(parse(dedent(R"(
      def f(A: float32[M, M], B: float32[M]):
          T = A + B[:, None]
          B[:] = np.sum(T, axis=1))")),
                "Expand(B)\nMapTiling(B_init_0=2)\nLocalStorage(B, at=B_init_0_tile)");
  CHECK_THROWS_AS(scheduled(staged, "MapReduceFusion(T)"), transforms::Refusal);
}

TEST_CASE("a sum may vanish while the optimiser isolates it") {
  const ir::Program program = parse(dedent(R"(
      def f(A: int32[M], B: int64[9, 9]):
          B += np.sum(np.zeros((9, M, 9), int64), axis=1))"));
  for (const ir::Machine& machine : gpu_machines()) {
    check_same_results(program, scheduled(program, "Auto()", machine));
  }
}

TEST_CASE("a guard that keeps an index in range is not computed ahead") {
  check_case(R"(
      def f(A: float32[N], B: float32[N, 4]):
          for i, j in map[0:N, 0:4]:
              B[i, j] = (A[i] * A[j] if j < N else 0) + j * j)",
             "Precompute(i)");
}

TEST_CASE("threads may write an array that they only update under a lock") {
  check_case(R"(
      def f(A: complex64[N], B: float32[M, N]):
          for i, j in map[0:M, 0:N]:
              A[j] *= 1j if B[i, j] > 0 else 1)",
             "Parallelize(i)");
}

TEST_CASE("lanes do not meet in an atomic operation that no threads share") {
  for (const char* schedule : {"Vectorize(i)", "Vectorize(i)\nUnroll(i, by=2)", "Auto()"}) {
    check_case(R"(
        def f(A: int64[M], B: int64[M, 8]):
            for row in map[0:M]:
                own = np.zeros(3, int64)
                for i in map[0:8]:
                    weir.atomic_add(own[B[row, i] % 2], i)
                    weir.atomic_add(own[i // 3], B[row, i])
                A[row] = own[0] + 3 * own[1] + 5 * own[2])",
               schedule);
  }
}

TEST_CASE("a graph is saved with the checks that loading would add") {
  check_case(R"(
      def f(A: int32[M], B: int32[M]):
          for i in map[0:M]:
              if B[i] > 0 and not (i >= i):
                  B[i] = A[i - 1])",
             "MapTiling(i=40)\nLocalStorage(A, at=i_tile)");
}

TEST_CASE("the loop that fills a register may have locals of its own") {
  check_case(R"(
      def f(A: int64[N, M], B: int64[N]):
          for i, k in map[0:N, 0:M]:
              square = A[i, k] * A[i, k]
              B[i] += square * square)",
             "LocalStorage(B, at=i, storage=register)");
}

} // namespace weir::test
