#include "tests/transforms/fusion_kit.hpp"

namespace weir::test::fusion {
namespace {

TEST_CASE("Shrink keeps what one iteration needs") {
  check_rewrites({
      {"Shrink(T)", "m", {}, R"(
          def f(A: float64[N], B: float64[N]):
              T = np.empty(N)
              for i in map[0:N]:
                  T[i] = 2 * A[i]
                  B[i] = T[i] + 1)"},
      {"Shrink(T)", "r(m m)", {1}, R"(
          def f(A: float64[N, M], B: float64[N, M]):
              T = np.empty((N, M))
              for i in range(N):
                  for j in map[0:M]:
                      T[i, j] = 2 * A[i, j]
                  for j in map[0:M]:
                      B[i, j] = T[i, M - 1 - j])"},
  });
}

TEST_CASE("Shrink keeps values that pass between iterations") {
  check_refusals({
      {"Shrink(T)", "already as small", R"(
          def f(A: float64[N], B: float64[N]):
              T = np.empty(N)
              for i in range(N):
                  T[i] = A[i]
                  if i > 0:
                      B[i] = T[i - 1])"},
  });
}

TEST_CASE("RemoveCopy computes in the destination") {
  check_rewrites({
      {"RemoveCopy(T)", "m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = 2 * A[i]
              for j in map[0:N]:
                  B[N - j] = T[j])"},
      {"RemoveCopy(T)", "m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = 2 * A[i]
              for j in map[0:N]:
                  A[j] = T[j])"},
      {"RemoveCopy(T)", "m m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = 2 * A[i]
              for j in map[0:N]:
                  B[j] = T[j]
              for k in map[0:N]:
                  C[k] = T[N - 1 - k] + B[k])"},
      {"RemoveCopy(s)", "m(r)", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N], beta: float64):
              for i in map[0:N]:
                  s = 0.0
                  for k in range(M):
                      s += A[i, k] * x[k]
                  y[i] = s)"},
  });
}

TEST_CASE("RemoveCopy applies a last function in place") {
  const auto kernel = [](std::string_view last) {
    return fmt::format(R"(
        def f(A: int64[N], B: int64[N], C: int64[N]):
            T = np.empty(N, dtype=int64)
            for i in map[0:N]:
                T[i] = 2 * A[i]
            for j in map[0:N]:
                {})",
                       last);
  };
  check_rewrites({{"RemoveCopy(T)", "m m", {}, kernel("B[N - 1 - j] = T[j] * T[j] - C[j]")},
                  {"RemoveCopy(T)", "m m", {}, kernel("B[j] = max(T[j], j)")}});
  check_refusals({{"RemoveCopy(T)", "is not copied", kernel("B[j] = T[j] - B[j]")},
                  {"RemoveCopy(T)", "exactly once", kernel("B[j] = T[j] - T[N - 1 - j]")},
                  {"RemoveCopy(T)", "are still needed", kernel("A[N - 1 - j] = T[j] + 1")}});
}

TEST_CASE("RemoveCopy says why it is refused") {
  check_refusals({
      {"RemoveCopy(T)", "the old values of A are still needed", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i]
              for j in map[0:N]:
                  A[j + 1] = T[j])"},
      {"RemoveCopy(T)", "the old values of B are still needed", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i]
              C[0] = B[0]
              for j in map[0:N]:
                  B[j] = T[j])"},
      {"RemoveCopy(T)", "B is written while T is in use", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i]
              B[0] = 1
              for j in map[0:N]:
                  B[j] = T[j])"},
      {"RemoveCopy(T)", "do not each go to B", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N + 1]:
                  T[i] = A[i]
              for j in map[0:N]:
                  B[j] = T[j])"},
      {"RemoveCopy(T)", "a break, continue or return", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i]
              for k in range(N):
                  if A[k] > 0: return
              for j in map[0:N]:
                  B[j] = T[j])"},
      {"RemoveCopy(T)", "is not copied, unchanged and unconverted", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1, dtype=int8)
              for i in map[0:N]:
                  T[i] = A[i]
              for j in map[0:N]:
                  B[j] = T[j])"},
  });
}

TEST_CASE("FoldAccumulator accumulates in the destination") {
  check_rewrites({
      {"FoldAccumulator(s)", "m(r)", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N], beta: float64):
              for i in map[0:N]:
                  s = 0.0
                  for k in range(M):
                      s += A[i, k] * x[k]
                  y[i] += s)"},
      {"FoldAccumulator(s)", "m(r)", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N], beta: float64):
              for i in map[0:N]:
                  s = 3.0
                  for k in range(M):
                      s += A[i, k] * x[k]
                  y[i] = s + beta * y[i])"},
      {"FoldAccumulator(s)", "m(r)", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N], beta: float64):
              for i in map[0:N]:
                  s = -2.0
                  for k in range(M):
                      s = max(s, A[i, k])
                  y[i] = max(y[i], s))"},
      {"FoldAccumulator(s)", "m(r)", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N], beta: float64):
              for i in map[0:N]:
                  s = 1.0
                  for k in range(M):
                      s += A[i, k] * x[k]
                  y[0] += s)"},
      {"FoldAccumulator(s)", "m(m)", {}, R"(
          def f(A: float64[N, M], y: float64[N]):
              s = np.sum(A, axis=1)
              for j in map[0:N]:
                  y[j] += s[j])"},
  });
}

TEST_CASE("FoldAccumulator says why it is refused") {
  check_refusals({
      {"FoldAccumulator(s)", "s does not go, as it is, into y", R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N], beta: float64):
              for i in map[0:N]:
                  s = 0.0
                  for k in range(M):
                      s += A[i, k] * x[k]
                  y[i] += beta * s)"},
      {"FoldAccumulator(s)", "s does not go, as it is, into y", R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N], beta: float64):
              for i in map[0:N]:
                  s = 0.0
                  for k in range(M):
                      s += A[i, k] * x[k]
                  y[i] *= s)"},
      {"FoldAccumulator(s)", "y cannot be started before s is", R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N], beta: float64):
              for i in map[0:N]:
                  s = 0.0
                  for k in range(M):
                      s += y[i] * x[k]
                  y[i] += s)"},
  });
}

TEST_CASE("RemoveDeadStores drops what nothing reads") {
  check_rewrites({
      {"RemoveDeadStores(T)", "m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              T = np.empty(N + 1)
              for i in map[0:N]:
                  T[i] = A[i]
              for j in map[0:N]:
                  B[j] = 1)"},
      {"RemoveDeadStores(B)", "m", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in map[0:N]:
                  B[i] = A[i]
              for j in map[0:N + 1]:
                  B[j] = C[j])"},
      {"RemoveDeadStores(B)", "m(r)", {}, R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in map[0:N]:
                  B[i] = A[i]
              for j in map[0:N]:
                  B[j] = 0
                  for k in range(j): B[j] += C[k])"},
  });
}

TEST_CASE("RemoveDeadStores keeps what may be seen") {
  check_refusals({
      {"RemoveDeadStores(B)", "every write to B may be read", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in map[0:N]:
                  B[i] = A[i]
              for j in map[1:N]:
                  B[j] = C[j])"},
      {"RemoveDeadStores(B)", "every write to B may be read", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in map[0:N]:
                  B[i] = A[i]
              A[0] = B[0]
              for j in map[0:N]:
                  B[j] = C[j])"},
      {"RemoveDeadStores(B)", "every write to B may be read", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in map[0:N]:
                  B[i] = A[i]
              for k in range(N):
                  if A[k] > 0: return
              for j in map[0:N]:
                  B[j] = C[j])"},
      {"RemoveDeadStores(B)", "every write to B may be read", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in map[0:N]:
                  B[i] = A[i]
              for j in map[0:N]:
                  if C[j] > 0: B[j] = 1)"},
      {"RemoveDeadStores(B)", "every write to B may be read", R"(
          def f(A: float64[N + 1], B: float64[N + 1], C: float64[N + 1]):
              for i in map[0:N]:
                  B[i] = A[int(C[i])]
              for j in map[0:N]:
                  B[j] = 1)"},
      {"RemoveDeadStores(T)", "every write to T may be read", R"(
          def f(A: float64[N]):
              T = np.ones(1)
              for i in range(N):
                  A[i] = T[0]
                  T[0] = i)"},
  });
}

} // namespace
} // namespace weir::test::fusion
