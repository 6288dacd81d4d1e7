#include "tests/transforms/fusion_kit.hpp"

namespace weir::test::fusion {
namespace {

TEST_CASE("MapFusion joins nests and shrinks what passes between them") {
  check_rewrites({
      {"MapFusion(i, j)", "m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = 2 * A[i]
              for j in map[0:N]:
                  B[j] = T[j] + 1)"},
      {"MapFusion(i, j)", "m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = 2 * A[i]
              for j in map[1:N + 1]:
                  B[j] = T[j - 1] + j)"},
      {"MapFusion(i, j)", "m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in map[0:N]:
                  B[i] = 10 * A[i]
              for j in map[0:N]:
                  A[j] = 7)"},
      {"MapFusion(i, j)", "r", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in range(N):
                  B[i + 1] = A[i]
              for j in map[0:N]:
                  C[j] = B[j])"},
      {"MapFusion(i, j)", "m m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = 2 * A[i]
              for k in map[0:N]: C[k] = k
              for j in map[0:N]:
                  B[j] = T[j] + C[j])"},
      {"MapFusion(i, j)", "m m", {1}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = 2 * A[i]
              for k in map[0:N]: C[k] = T[N - 1 - k]
              for j in map[0:N]:
                  B[j] = T[j])"},
      {"MapFusion(i, i_2)", "m(m)", {}, R"(
          def f(A: float64[N, M], B: float64[N, M]):
              T = np.empty((N, M))
              for i, j in map[0:N, 0:M]:
                  T[i, j] = 2 * A[i, j]
              for i, j in map[0:N, 0:M]:
                  B[i, j] = T[i, j] + 1)"},
      {"MapFusion(i, i_2)", "m(m m)", {1}, R"(
          def f(A: float64[N, M], B: float64[N, M]):
              T = np.empty((N, M))
              for i, j in map[0:N, 0:M]:
                  T[i, j] = 2 * A[i, j]
              for i, j in map[0:N, 0:M]:
                  B[i, j] = T[i, M - 1 - j] + 1)"},
  });
}

TEST_CASE("MapFusion says why it is refused") {
  check_refusals({
      {"MapFusion(i, j)", "different iterations would meet", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = 2 * A[i]
              for j in map[0:N]:
                  B[j] = T[j] + T[(j + 1) % N])"},
      {"MapFusion(i, j)", "different iterations would meet", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in range(N):
                  B[i] = A[i]
              for j in range(N):
                  C[j] = B[j + 1])"},
      {"MapFusion(i, j)", "i has N iterations, and j has N + 1", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in map[0:N]:
                  B[i] = 1
              for j in map[0:N + 1]:
                  C[j] = 2)"},
      {"MapFusion(i, j)", "line 4 must stay between", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in map[0:N]:
                  B[i] = A[i]
              for k in map[0:N]: C[k] = B[N - k]
              for j in map[0:N]:
                  A[j] = C[j])"},
      {"MapFusion(j, i)", "i comes before j", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in map[0:N]:
                  B[i] = 1
              for j in map[0:N]:
                  C[j] = 2)"},
      {"Vectorize(j)\nMapFusion(i, j)", "scheduled differently", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in map[0:N]:
                  B[i] = 1
              for j in map[0:N]:
                  C[j] = 2)"},
      {"MapFusion(i, j)", "a break, continue or return", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in map[0:N]:
                  B[i] = 1
              for k in range(N):
                  if A[k] > 0: return
              for j in map[0:N]:
                  C[j] = 2)"},
      {"MapFusion(i, j)", "not in two nests", R"(
          def f(A: float64[N, M], B: float64[N, M]):
              T = np.empty((N, M))
              for i, j in map[0:N, 0:M]:
                  T[i, j] = 2 * A[i, j]
              for i, j in map[0:N, 0:M]:
                  B[i, j] = T[i, j] + 1)"},
  });
}

TEST_CASE("MapFission gives each statement a nest") {
  check_rewrites({
      {"MapFission(i)", "m(m) m(m) m(m)", {2}, R"(
          def f(A: float64[N, M], B: float64[N, M]):
              for i, j in map[0:N, 1:M:2]:
                  t = A[i, j] + 1
                  A[i, j] = 0
                  B[i, j] = t)"},
      {"MapFission(j)", "m(m m m)", {1}, R"(
          def f(A: float64[N, M], B: float64[N, M]):
              for i, j in map[0:N, 1:M:2]:
                  t = A[i, j] + 1
                  A[i, j] = 0
                  B[i, j] = t)"},
      {"MapFission(i)\nMapFusion(i, i_2)\nMapFusion(i, i_3)", "m(m)", {}, R"(
          def f(A: float64[N, M], B: float64[N, M]):
              for i, j in map[0:N, 1:M:2]:
                  t = A[i, j] + 1
                  A[i, j] = 0
                  B[i, j] = t)"},
      {"MapFission(i)", "r r", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1]):
              for i in range(N):
                  A[i + 1] = A[i] + 1
                  B[i] = A[i])"},
      {"MapFission(i)", "m(?) m(?)", {1}, R"(
          def f(A: float64[N + 1], B: float64[N + 1]):
              for i in map[0:N]:
                  if i > 2:
                      t = A[i] * 2
                      B[i] = t + 1)"},
  });
}

TEST_CASE("MapFission says why it is refused") {
  check_refusals({
      {"MapFission(i)", "only one statement", R"(
          def f(A: float64[N + 1], B: float64[N + 1]):
              for i in map[0:N]:
                  A[i] = 1)"},
      {"MapFission(i)", "needs an earlier iteration of i", R"(
          def f(A: float64[N + 1], B: float64[N + 1]):
              for i in range(N):
                  A[i] = B[i]
                  B[i + 1] = A[i] + 1)"},
      {"MapFission(i)", "a break or return", R"(
          def f(A: float64[N + 1], B: float64[N + 1]):
              for i in range(N):
                  A[i] = 1
                  if B[i] > 0:
                      break)"},
  });
}

TEST_CASE("Inline recomputes a temporary at its reads") {
  check_rewrites({
      {"Inline(T)", "m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N + 1]:
                  T[i] = 2 * A[i] + i
              for j in map[0:N]:
                  B[j] = T[j] + T[j + 1])"},
      {"Inline(T)", "m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[N - i] = A[i]
              for j in map[0:N]:
                  B[j] = T[j + 1])"},
      {"Inline(T)", "m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i] + 1
              for j in map[0:N]:
                  A[j] = T[j] * T[j])"},
      {"Inline(T)", "m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  u = A[i] + 1
                  T[i] = u * u
              for j in map[0:N]:
                  B[j] = T[N - 1 - j])"},
      {"Inline(T)", "m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i]
              for k in map[0:N]: T[k] *= C[k]
              for j in map[0:N]:
                  B[j] = T[j])"},
      {"Inline(T)", "m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1]):
              for i in map[0:N]:
                  T = A[i]
                  T -= B[i]
                  B[i] = T)"},
      {"Inline(T)", "m(?)", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i] - 1
              for j in map[0:N]:
                  if T[j] > 0: B[j] = 1)"},
      {"Inline(T)", "m", {}, R"(
          def f(A: float64[N], B: float64[N]):
              T = np.empty(2 * N, dtype=int32)
              for i in map[0:N]:
                  T[2 * i] = A[i] / 2
                  T[2 * i + 1] = i
              for j in map[0:N]:
                  B[j] = T[2 * j] * T[2 * j + 1])"},
      {"Inline(T)", "r", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1]):
              for i in range(N):
                  T = A[i] * 2
                  A[i + 1] = T + 1)"},
      {"MapTiling(j=4)\nInline(T)", "m(m)", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i] + 1
              for j in map[0:N]:
                  B[j] = T[j])"},
  });
}

TEST_CASE("Inline says why it is refused") {
  check_refusals({
      {"Inline(T)", "one of its inputs changes", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i]
              for j in map[0:N]:
                  A[j + 1] = T[j])"},
      {"Inline(T)", "one of its inputs changes", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i]
              A[0] = 5
              for j in map[0:N]:
                  B[j] = T[j])"},
      {"Inline(T)", "one of its inputs changes", R"(
          def f(A: float64[N + 1], B: float64[N + 1]):
              for i in map[0:N]:
                  T = A[i]
                  A[i] = B[i]
                  B[i] = T)"},
      {"Inline(T)", "one of its inputs changes", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N + 1]:
                  T[i] = A[i]
              for j in range(N):
                  B[j] = T[j]
                  T[j + 1] = C[j])"},
      {"Inline(T)", "does not always come from one store", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N + 1]:
                  T[i] = A[i]
              T[0] = 5
              for j in map[0:N]:
                  B[j] = T[j])"},
      {"Inline(T)", "does not always come from one store", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i]
              T[0] += 5
              for j in map[0:N]:
                  B[j] = T[j])"},
      {"Inline(T)", "one of its inputs changes", R"(
          def f(A: float64[N + 1], B: float64[N + 1]):
              for i in map[0:N]:
                  T = 0.0
                  for k in range(N):
                      T += A[k]
                  B[i] = T)"},
      {"Inline(T)", "the check would be lost", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[int(C[i])]
              for j in map[1:N]:
                  B[j] = T[j])"},
  });
}

TEST_CASE("a value that decides a branch is computed twice only if it cannot round differently") {
  const ir::Program program = parse(R"(
      def f(A: float64[N], B: float64[N], C: float64[N]):
          e = np.exp(A)
          h = A / 2
          B[:] = e * h
          for i in map[0:N]:
              if e[i] > h[i]:
                  C[i] = 1)");
  CHECK_THROWS_WITH(scheduled(program, "Inline(e)"), says("e decides a branch"));
  check_schedule(program, "Inline(h)");
}

TEST_CASE("Inline stops before expressions explode") {
  std::string source = "def f(A: float64[N], B: float64[N]):\n    t0 = A + 1\n";
  std::string schedule;
  for (int link = 0; link < 40; ++link) {
    source += fmt::format("    t{1} = t{0} * t{0}\n", link, link + 1);
    schedule += fmt::format("Inline(t{})\n", link);
  }
  CHECK_THROWS_WITH(scheduled(parse(source + "    B[:] = t40\n"), schedule),
                    says("more than 4096 operations"));
}

TEST_CASE("A check that moves still faults") {
  const ir::Program program = parse(R"(
          def f(A: float64[N], p: int64[N], B: float64[N]):
              T = np.empty(N)
              for i in map[0:N]:
                  T[i] = A[p[i]]
              for j in map[0:N]:
                  B[j] += T[j])");
  for (const char* step : {"Inline(T)", "MapReduceFusion(T)", "MapFusion(i, j)"}) {
    const ir::Program moved = scheduled(program, step);
    CHECK(run(moved, {{"A", {5, 6}}, {"p", {1, 0}}})["B"] == Numbers{6, 5});
    CHECK_THROWS_WITH(run(moved, {{"A", {5, 6}}, {"p", {1, 2}}}), says("out of range"));
  }
}

TEST_CASE("ComputeAt computes the part that an iteration reads") {
  check_rewrites({
      {"ComputeAt(T, at=i)", "m(m(m) m)", {2}, R"(
          def f(A: float64[N + 2, M + 1], B: float64[N, M]):
              T = np.empty((N + 2, M))
              for y, x in map[0:N + 2, 0:M]:
                  T[y, x] = A[y, x] + A[y, x + 1]
              for i, j in map[0:N, 0:M]:
                  B[i, j] = T[i, j] + T[i + 2, j])"},
      {"MapTiling(i=4)\nComputeAt(T, at=i_tile)", "m(m(m) m(m))", {2}, R"(
          def f(A: float64[N + 2, M + 1], B: float64[N, M]):
              T = np.empty((N + 2, M))
              for y, x in map[0:N + 2, 0:M]:
                  T[y, x] = A[y, x] + A[y, x + 1]
              for i, j in map[0:N, 0:M]:
                  B[i, j] = T[i, j] + T[i + 2, j])"},
      {"ComputeAt(T, at=j)", "m(m m(m))", {1}, R"(
          def f(A: float64[N, M], y: float64[N]):
              T = np.sum(A, axis=1)
              for j in map[0:N]:
                  y[j] = T[j] * 2)"},
  });
}

TEST_CASE("ComputeAt leaves a temporary the size of a tile") {
  const ir::Program tiled = check_schedule(parse(R"(
          def f(A: float64[N + 2, M + 1], B: float64[N, M]):
              T = np.empty((N + 2, M))
              for y, x in map[0:N + 2, 0:M]:
                  T[y, x] = A[y, x] + A[y, x + 1]
              for i, j in map[0:N, 0:M]:
                  B[i, j] = T[i, j] + T[i + 2, j])"),
                                           "MapTiling(i=4, j=2)\nComputeAt(T, at=j_tile)");
  CHECK(transforms::require_local(tiled, "T").container.shape == std::vector<ir::Expr>{6, 2});
}

TEST_CASE("ComputeAt says why it is refused") {
  check_refusals({
      {"ComputeAt(T, at=j)", "an input of T changes", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i]
              for j in map[0:N]:
                  A[j + 1] = T[j])"},
      {"ComputeAt(T, at=j)", "uses T and writes C", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i]
                  C[i] = 1
              for j in map[0:N]:
                  B[j] = T[j])"},
      {"ComputeAt(T, at=j)", "may fault", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[int(C[i])]
              for j in map[0:N]:
                  B[j] = T[j])"},
      {"ComputeAt(T, at=i)", "is not computed before i", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i]
              for j in map[0:N]:
                  B[j] = T[j])"},
  });
}

} // namespace
} // namespace weir::test::fusion
