#include "ir/traverse.hpp"
#include "tests/support/kernel.hpp"

#include <cmath>

namespace weir::test {

TEST_CASE("the interpreter follows control flow") {
  const ir::Program program = parse(R"(
      def f(A: int64[N]):
          total = 0
          for i in range(N - 1, -1, -2):
              if A[i] == 0:
                  continue
              if A[i] < 0:
                  break
              k = 0
              while k < A[i]:
                  k += 2
              for j in range(k):
                  total += 1
              if total > 100:
                  return -1
          return total)");
  CHECK(run(program, {{"A", {7, 9, -1, 9, 3, 9, 0, 9, 1}}}).result() == Numbers{6});
  CHECK(run(program, {{"A", {1, 9, 101}}}).result() == Numbers{-1});
}

TEST_CASE("running maps backwards reverses them, and no other loops") {
  const ir::Program program = parse(R"(
      def last(P: int64[N], B: int64[2]):
          for i in map[1:N:2]:
              B[P[i]] = i
          for j in range(N):
              B[1] = j)");
  const std::vector<Argument> given{{"P", {0, 0, 0, 0, 0}}};
  CHECK(run(program, given)["B"] == Numbers{3, 4});
  CHECK(run(program, given, ir::MapOrder::Backward)["B"] == Numbers{1, 4});
}

TEST_CASE("a local is poisoned at the start of each of its lives") {
  const ir::Program program = parse(R"(
      def f(A: float64[2], B: float64[2]):
          for i in map[0:2]:
              T = np.empty(2)
              T[i] = A[i]
              B[i] = T[0])");
  const Numbers result = run(program, {{"A", {5, 6}}})["B"];
  CHECK(result[0] == 5);
  CHECK(std::isnan(result[1]));
}

TEST_CASE("the interpreter evaluates only the operands that it needs") {
  const ir::Program program = parse(R"(
      def f(A: int64[N], P: int64[M], B: int64[M]):
          for i in map[0:M]:
              B[i] = A[P[i]] if P[i] < N and A[P[i]] > 0 else -1)");
  CHECK(run(program, {{"A", {0, 7}}, {"P", {1, 5, 0}}})["B"] == Numbers{7, -1, -1});
  CHECK_THROWS_WITH(run(program, {{"A", {0, 7}}, {"P", {-3}}}),
                    says("kernel.py:3:") && says("index out of range for axis 0 of A"));
}

TEST_CASE("the interpreter names the cause of a fault") {
  CHECK_THROWS_WITH(run(parse(R"(
      def f(A: float64[N], B: float64[M]):
          for i in map[0:M]:
              B[i] = A[i])"),
                        {{"A", {1}}, {"B", {1, 2}}}),
                    says("kernel.py:3:") && says("(M = 2, N = 1)"));
  CHECK_THROWS_WITH(run(parse(R"(
      def f(n: int64):
          T = np.zeros((n, n))
          return np.sum(T))"),
                        {{"n", 1e9}}),
                    says("kernel.py:2:") && says("T") && says("8000000000000000000 bytes"));
}

TEST_CASE("a stray access is a bug, not a fault") {
  ir::Program program = parse("def f(A: float64[N]):\n    for i in map[0:N]:\n        A[i] = 0");
  program.body = rewrite_memlets(program.body, "A", [](const ir::Expr& element) {
    return element.with_operands({element[0] + 1});
  });
  CHECK_THROWS_AS(run(program, {{"A", {1, 2}}}), ir::InternalError);
}

} // namespace weir::test
