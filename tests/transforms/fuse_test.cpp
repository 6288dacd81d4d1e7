#include "tests/transforms/fusion_kit.hpp"
#include "transforms/auto/fuse.hpp"

namespace weir::test::fusion {
namespace {

transforms::Scheduled fused(const ir::Program& program) {
  transforms::Planner planner(program);
  transforms::fuse(planner, {});
  return planner.result();
}

struct Outline {
  std::string_view loops;
  std::vector<std::size_t> arrays;
  std::string_view source;
};

/// Also checks that the printed schedule gives the same program.
void check_fused(const std::vector<Outline>& cases) {
  for (const Outline& each : cases) {
    INFO(each.source);
    const ir::Program program = parse(each.source);
    const transforms::Scheduled result = fused(program);
    const std::string schedule = to_string(result.schedule);
    INFO(schedule);
    CHECK(to_string(check_schedule(program, schedule)) == to_string(result.program));
    check_shape(result.program, each.loops, each.arrays);
  }
}

TEST_CASE("Every contraction ends as a perfect nest") {
  check_fused({
      {"m(m) m(m(m))", {}, R"(
          def dft(F: complex128[N, N], X: complex128[N, M], Y: complex128[N, M]):
              tmp = np.empty((N, M, N), dtype=complex128)
              for i, j, k in map[0:N, 0:M, 0:N]:
                  tmp[i, j, k] = F[i, k] * X[k, j]
              Y[:] = np.sum(tmp, axis=2))"},
      {"m(m(m)) m(m(m))", {}, R"(
          def dft(F: float64[2, N, N], X: float64[2, N, M], Y: float64[2, N, M]):
              tmp = np.empty((2, N, M, N))
              for i, j, k in map[0:N, 0:M, 0:N]:
                  a, b = F[0, i, k], F[1, i, k]
                  tmp[0, i, j, k] = a * X[0, k, j] - b * X[1, k, j]
                  tmp[1, i, j, k] = a * X[1, k, j] + b * X[0, k, j]
              Y[:] = np.sum(tmp, axis=3))"},
      {"m(m) m(m) m(m(m))", {}, R"(
          def dft(Fr: float64[N, N], Fi: float64[N, N], Xr: float64[N, M], Xi: float64[N, M],
                  Yr: float64[N, M], Yi: float64[N, M]):
              tmp_re = np.empty((N, M, N))
              tmp_im = np.empty((N, M, N))
              for i, j, k in map[0:N, 0:M, 0:N]:
                  tmp_re[i, j, k] = Fr[i, k] * Xr[k, j] - Fi[i, k] * Xi[k, j]
                  tmp_im[i, j, k] = Fr[i, k] * Xi[k, j] + Fi[i, k] * Xr[k, j]
              Yr[:] = np.sum(tmp_re, axis=2)
              Yi[:] = np.sum(tmp_im, axis=2))"},
      {"m(m) m(m(m))", {}, R"(
          def f(A: float64[N, K], B: float64[K, M], C: float64[N, M]):
              C[:] = np.sum(A[:, :, None] * B[None, :, :], axis=1))"},
      {"m(m) m(m(m))", {}, R"(
          def f(A: float64[N, K], B: float64[K, M], C: float64[N, M]):
              C[:] = np.min(A[:, :, None] + B[None, :, :], axis=1))"},
      {"m(m) m(m(m))", {}, R"(
          def f(A: float64[N, K], B: float64[K, M], C: float64[N, M]):
              for i, j in map[0:N, 0:M]:
                  C[i, j] = np.sum(A[i, :] * B[:, j]))"},
      {"m(m) m(m(m))", {}, R"(
          def f(A: float64[N, K], B: float64[K, M], C: float64[N, M]):
              for i in range(N):
                  for j in range(M):
                      C[i, j] = 0
                      for k in range(K):
                          C[i, j] = C[i, j] + A[i, k] * B[k, j])"},
      {"m(m) m(m(m))", {}, R"(
          def f(A: float64[N, K], B: float64[K, M], C: float64[N, M]):
              for i in range(N):
                  for j in range(M):
                      C[i, j] *= 3
                  for k in range(K):
                      t = 2 * A[i, k]
                      for j in range(M):
                          C[i, j] += t * B[k, j])"},
      {"m(m) m(m(m))", {}, R"(
          def f(A: float64[N, K], B: float64[K, M], C: float64[N, M], a: float64):
              for i in range(N):
                  for j in range(M):
                      s = 0.0
                      for k in range(K):
                          s += A[i, k] * B[k, j]
                      C[i, j] = s)"},
      {"m(m(m))", {}, R"(
          def f(A: float64[N, K], B: float64[K, M], C: float64[N, M], a: float64):
              for i in range(N):
                  for j in range(M):
                      s = 0.0
                      for k in range(K):
                          s += A[i, k] * B[k, j]
                      C[i, j] += s)"},
      {"m(m) m(m(m))", {}, R"(
          def f(A: float64[N, K], B: float64[K, M], C: float64[N, M], a: float64):
              for i in range(N):
                  for j in range(M):
                      s = 0.0
                      for k in range(K):
                          s += A[i, k] * B[k, j]
                      C[i, j] = s + a * C[i, j])"},
      {"m(m) m(m(m)) m(m)", {2}, R"(
          def f(A: float64[N, K], B: float64[K, M], C: float64[N, M], a: float64):
              for i in range(N):
                  for j in range(M):
                      s = 0.0
                      for k in range(K):
                          s += A[i, k] * B[k, j]
                      C[i, j] = a * s + 2 * C[i, j])"},
      {"m(m(m)) m(m(m(m)))", {}, R"(
          def f(A: float32[L, N, K], B: float32[L, M, K], C: float32[L, N, M]):
              for b in range(L):
                  C[b] = 0
                  for i, j, k in map[0:N, 0:M, 0:K]:
                      C[b, i, j] += A[b, i, k] * B[b, j, k])"},
      {"m(m) m(m(m))", {}, R"(
          def f(F: float64[N, N, 2], X: float64[N, M, 2], Y: float64[N, M, 2]):
              for i, j in map[0:N, 0:M]:
                  re = 0.0
                  im = 0.0
                  for k in range(N):
                      a = F[i, k, 0]
                      b = F[i, k, 1]
                      re += a * X[k, j, 0] - b * X[k, j, 1]
                      im += a * X[k, j, 1] + b * X[k, j, 0]
                  Y[i, j, 0] = re
                  Y[i, j, 1] = im)"},
  });
}

TEST_CASE("A contraction takes in only operands that cost nothing") {
  check_fused({
      {"m(m(m))", {}, R"(
          def f(A: float64[N, K], B: float64[K, M], C: float64[N, M]):
              T = -2 * A
              for i, j, k in map[0:N, 0:M, 0:K]:
                  C[i, j] += T[i, k] * B[k, j])"},
      {"m(m) m(m(m))", {2}, R"(
          def f(A: float64[N, K], B: float64[K, M], C: float64[N, M]):
              T = np.exp(A)
              for i, j, k in map[0:N, 0:M, 0:K]:
                  C[i, j] += T[i, k] * B[k, j])"},
      {"m(m) m(m(m)) m(m)", {2}, R"(
          def f(A: float64[N, K], B: float64[K, M], C: float64[N, M]):
              T = A * A + 1
              for i, j, k in map[0:N, 0:M, 0:K]:
                  C[i, j] += T[i, k] * B[k, j]
              C *= C)"},
  });
}

TEST_CASE("An accumulator does not grow beyond the results") {
  check_fused({
      {"m(m(m))", {}, R"(
          def f(X: float64[N, D], y: float64[N]):
              for i, j in map[0:N, 0:N]:
                  r = 1.0
                  for d in range(D):
                      r += (X[i, d] - X[j, d]) ** 2
                  y[i] += 1 / r)"},
  });
}

TEST_CASE("Element-wise work and plain reductions share loops") {
  check_fused({
      {"m", {}, R"(
          def f(A: float64[N], B: float64[N], C: float64[N]):
              T = A * B + 1
              U = np.exp(T)
              C[:] = U * T - U
              A += C)"},
      {"m(m)", {}, R"(
          def f(A: float64[N, M], x: float64[M]):
              T = np.sin(A) * x
              return np.sum(T * T, axis=1) + 1)"},
      {"m(m m m)", {1}, R"(
          def softmax(A: float64[N, M], B: float64[N, M]):
              E = np.exp(A - np.max(A, axis=1)[:, None])
              B[:] = E / np.sum(E, axis=1)[:, None])"},
      {"m m(m)", {}, R"(
          def f(A: float64[N, M], y: float64[M]):
              for j in range(M):
                  s = 0.0
                  for i in range(N):
                      s += A[i, j]
                  y[j] = s)"},
      {"m", {}, R"(
          def f(A: float64[N], B: float64[N]):
              unused = np.exp(A)
              also = unused + 1
              B[:] = 0
              B[:] = A)"},
      {"r(m m)", {1}, R"(
          def f(A: float64[N + 2]):
              for t in range(3):
                  A[1:-1] = A[:-2] + A[2:])"},
  });
}

TEST_CASE("Fusion keeps the order of statements") {
  SECTION("a read before a store") {
    const Outcome outcome = run(fused(parse(R"(
          def f(q: float64[N], B: float64[N]):
              B[:] = 10 * q
              q[:] = 7)"))
                                    .program,
                                {{"q", {1, 2}}});
    CHECK(outcome["B"] == Numbers{10, 20});
    CHECK(outcome["q"] == Numbers{7, 7});
  }
  SECTION("an offset") {
    const Outcome outcome = run(fused(parse(R"(
          def f(A: float64[N + 1], B: float64[N]):
              T = 2 * A
              for i in map[0:N]:
                  B[i] = T[i] + T[i + 1])"))
                                    .program,
                                {{"A", {1, 2, 3, 4}}});
    CHECK(outcome["B"] == Numbers{6, 10, 14});
  }
  SECTION("a temporary that is needed later") {
    const Outcome outcome = run(fused(parse(R"(
          def f(A: float64[N], B: float64[N], C: float64[N]):
              T = A + 1
              B[:] = 2 * T
              A[:] = 0
              C[:] = T)"))
                                    .program,
                                {{"A", {1, 2}}});
    CHECK(outcome["B"] == Numbers{4, 6});
    CHECK(outcome["C"] == Numbers{2, 3});
  }
  SECTION("a running total") {
    const Outcome outcome = run(fused(parse(R"(
          def f(A: int64[4]):
              k = 0
              for i in range(4):
                  k += i
                  A[i] = k)"))
                                    .program,
                                {});
    CHECK(outcome["A"] == Numbers{0, 1, 3, 6});
  }
}

TEST_CASE("Hand-made schedules are left alone") {
  const ir::Program program = parse(R"(
          def f(A: float64[N, K], B: float64[K, M], C: float64[N, M]):
              T = 2 * A
              for i, j, k in map[0:N, 0:M, 0:K]:
                  C[i, j] += T[i, k] * B[k, j])");
  for (const char* steps : {"Vectorize(j)", "MapTiling(i=4)"}) {
    const ir::Program by_hand = scheduled(program, steps);
    CHECK(to_string(fused(by_hand).program) == to_string(by_hand));
  }
}

TEST_CASE("Long chains become a few nests of bounded size") {
  constexpr int length = 100;
  for (const std::string_view link :
       {"x{1} = x{0} + B", "x0 = B - x0", "x0[:] = B - x0", "x0 += B"}) {
    std::string source = "def f(x0: float64[N], B: float64[N]):\n";
    for (int index = 0; index < length; ++index) {
      source += "    " + fmt::format(fmt::runtime(link), index, index + 1) + "\n";
    }
    source += link.starts_with("x0") ? "    return x0 + 1" : fmt::format("    return x{}", length);
    INFO(link);
    const ir::Program program = parse(source);
    const ir::Program result = fused(program).program;
    check_same_results(program, result, {{{"N", 3}}});
    CHECK(result.body.nodes.size() <= 4);
    ir::for_each(result.body, [](const ir::Node& node) {
      const auto* loop = node.as<ir::Loop>();
      CHECK((loop == nullptr || loop->body.nodes.size() <= 32));
    });
  }
}

} // namespace
} // namespace weir::test::fusion
