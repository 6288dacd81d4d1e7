#include "tests/transforms/fusion_kit.hpp"

namespace weir::test::fusion {
namespace {

TEST_CASE("MapReduceFusion keeps the loops of the map") {
  const ir::Program fused = check_schedule(parse(R"(
          def dft(F: complex128[N, N], X: complex128[N, M], Y: complex128[N, M]):
              tmp = np.empty((N, M, N), dtype=complex128)
              for i, j, k in map[0:N, 0:M, 0:N]:
                  tmp[i, j, k] = F[i, k] * X[k, j]
              Y[:] = np.sum(tmp, axis=2))"),
                                           "MapReduceFusion(tmp)");
  check_shape(fused, "m(m) m(m(m))", {});
  const auto loops = ir::perfect_nest(*fused.body.nodes.back().as<ir::Loop>());
  CHECK(loops[0]->index + loops[1]->index + loops[2]->index == "ijk");
  const ir::Write& update = loops[2]->body.nodes.at(0).as<ir::Tasklet>()->writes.at(0);
  CHECK(to_string(update.target) == "Y[i, j]");
  CHECK(to_string(update.value) == "F[i, k] * X[k, j]");
  CHECK(update.wcr == ir::Wcr::of(ir::Op::Add, ir::Type::Complex128));
}

TEST_CASE("MapReduceFusion fuses the DFT on real arrays") {
  check_rewrites({
      {"MapReduceFusion(tmp)", "m(m(m)) m(m(m))", {}, R"(
          def dft(F: float64[N, N, 2], X: float64[N, M, 2], Y: float64[N, M, 2]):
              tmp = np.empty((N, M, N, 2))
              for i, j, k in map[0:N, 0:M, 0:N]:
                  tmp[i, j, k, 0] = F[i, k, 0] * X[k, j, 0] - F[i, k, 1] * X[k, j, 1]
                  tmp[i, j, k, 1] = F[i, k, 0] * X[k, j, 1] + F[i, k, 1] * X[k, j, 0]
              Y[:] = np.sum(tmp, axis=2))"},
      {"MapReduceFusion(tmp)", "m(m) m(m) m(m(m))", {}, R"(
          def dft(F: float64[N, N, 2], X: float64[N, M, 2], Y: float64[N, M, 2]):
              tmp = np.empty((N, M, N, 2))
              for i, j, k in map[0:N, 0:M, 0:N]:
                  tmp[i, j, k, 0] = F[i, k, 0] * X[k, j, 0] - F[i, k, 1] * X[k, j, 1]
                  tmp[i, j, k, 1] = F[i, k, 0] * X[k, j, 1] + F[i, k, 1] * X[k, j, 0]
              Y[:, :, 0] = np.sum(tmp[:, :, :, 0], axis=2)
              Y[:, :, 1] = np.sum(tmp[:, :, :, 1], axis=2))"},
      {"MapReduceFusion(tmp)", "m(m(m)) m(m(m))", {}, R"(
          def dft(F: float64[2, N, N], X: float64[2, N, M], Y: float64[2, N, M]):
              tmp = np.empty((2, N, M, N))
              for i, j, k in map[0:N, 0:M, 0:N]:
                  a, b = F[0, i, k], F[1, i, k]
                  tmp[0, i, j, k] = a * X[0, k, j] - b * X[1, k, j]
                  tmp[1, i, j, k] = a * X[1, k, j] + b * X[0, k, j]
              Y[:] = np.sum(tmp, axis=3))"},
      {"MapReduceFusion(tmp_re)\nMapReduceFusion(tmp_im)", "m(m) m(m) m(m(m))", {}, R"(
          def dft(Fr: float64[N, N], Fi: float64[N, N], Xr: float64[N, M], Xi: float64[N, M],
                  Yr: float64[N, M], Yi: float64[N, M]):
              tmp_re = np.empty((N, M, N))
              tmp_im = np.empty((N, M, N))
              for i, j, k in map[0:N, 0:M, 0:N]:
                  tmp_re[i, j, k] = Fr[i, k] * Xr[k, j] - Fi[i, k] * Xi[k, j]
                  tmp_im[i, j, k] = Fr[i, k] * Xi[k, j] + Fi[i, k] * Xr[k, j]
              Yr[:] = np.sum(tmp_re, axis=2)
              Yi[:] = np.sum(tmp_im, axis=2))"},
  });
}

TEST_CASE("MapReduceFusion takes any map and any reduction") {
  check_rewrites({
      {"MapReduceFusion(tmp)", "m m(m)", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N]):
              tmp = np.empty((M, N))
              for i, k in map[0:N, 0:M]:
                  tmp[M - 1 - k, i] = A[i, k] * x[k]
              y[:] = np.prod(tmp, axis=0))"},
      {"MapReduceFusion(tmp)", "m m(m)", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N]):
              tmp = np.zeros((N, M))
              for i, k in map[0:N, 0:M]:
                  tmp[i, k] = A[i, k] * x[k]
              y[:] = np.sum(tmp, axis=1))"},
      {"MapReduceFusion(tmp)", "m m(m)", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N]):
              tmp = np.empty((N, M))
              for i, k in map[0:N, 0:M]:
                  tmp[i, k] = A[i, k] * x[k]
              y[:] = np.sum(np.abs(tmp) * tmp, axis=1))"},
      {"MapReduceFusion(tmp)", "m m(m)", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N]):
              tmp = np.empty((N, M))
              for i, k in map[0:N, 0:M]:
                  tmp[i, k] = A[i, k] * x[k]
              weir.reduce(lambda a, b: a * b + a + b, tmp, y, axis=1, identity=0))"},
      {"MapReduceFusion(tmp)", "m m(m(?))", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N]):
              tmp = np.empty((N, M))
              for i, k in map[0:N, 0:M]:
                  tmp[i, k] = A[i, k] * x[k]
              weir.reduce(lambda a, b: a * b + a + b, tmp, y, axis=1))"},
      {"MapReduceFusion(tmp)", "m m(m(?))", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N]):
              tmp = np.empty((N, M))
              for i, k in map[0:N, 0:M]:
                  tmp[i, k] = A[i, k] * x[k]
              y[:] = np.sum(tmp[:, 1::2], axis=1))"},
      {"MapReduceFusion(tmp)", "m(m)", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N]):
              tmp = np.empty((N, M))
              for i, k in map[0:N, 0:M]:
                  tmp[i, k] = A[i, k] * x[k]
              return np.sum(tmp), np.max(tmp))"},
      {"MapReduceFusion(tmp)", "m m(m)", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N]):
              tmp = np.empty((N, M))
              for i, k in map[0:N, 0:M]:
                  tmp[i, k] = A[i, k] * x[k]
              for r in map[0:N]:
                  y[r] = np.sum(tmp[r, :]))"},
      {"MapReduceFusion(tmp)", "r m(m)", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N]):
              tmp = np.empty((N, M))
              for i, k in map[0:N, 0:M]:
                  tmp[i, k] = A[i, k] * x[k]
              for r in range(N):
                  s = 0.0
                  for c in range(M):
                      s += tmp[r, c]
                  y[r] = s)"},
      {"MapReduceFusion(tmp)", "m m(m)", {}, R"(
          def f(A: int32[N, M], x: int32[M], y: int64[N]):
              tmp = A * x
              y[:] = np.sum(tmp, axis=1))"},
      {"MapReduceFusion(tmp)", "m m(m)", {}, R"(
          def f(A: float64[N, M], y: int64[N]):
              tmp = np.empty((N, M), dtype=int8)
              for i, k in map[0:N, 0:M]:
                  tmp[i, k] = A[i, k] / 2
              y[:] = np.sum(tmp, axis=1))"},
      {"MapReduceFusion(tmp)", "r(m m(m))", {}, R"(
          def f(A: float64[B, N, M], y: float64[B, N]):
              tmp = np.empty((N, M))
              for b in range(B):
                  for i, k in map[0:N, 0:M]:
                      tmp[i, k] = A[b, i, k] + b
                  y[b] = np.sum(tmp, axis=1))"},
      {"MapReduceFusion(tmp)", "m(m) m(m(m)) library", {2}, R"(
          def dft(F: complex128[N, N], X: complex128[N, M]):
              tmp = np.empty((N, M, N), dtype=complex128)
              for i, j, k in map[0:N, 0:M, 0:N]:
                  tmp[i, j, k] = F[i, k] * X[k, j]
              X[:] = np.sum(tmp, axis=2))"},
      {"MapReduceFusion(tmp)", "m m(m) m", {}, R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N]):
              tmp = np.empty((N, M))
              for i, k in map[0:N, 0:M]:
                  tmp[i, k] = A[i, k] * x[k]
              for k in map[0:M]:
                  x[k] = 0
              y[:] = np.sum(tmp, axis=1))"},
  });
}

TEST_CASE("MapReduceFusion says why it is refused") {
  check_refusals({
      {"MapReduceFusion(tmp)", "tmp is also needed on line 6", R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N]):
              tmp = np.empty((N, M))
              for i, k in map[0:N, 0:M]:
                  tmp[i, k] = A[i, k] * x[k]
              y[:] = np.sum(tmp, axis=1)
              for r, c in map[0:N, 0:M]: A[r, c] = tmp[r, c])"},
      {"MapReduceFusion(tmp)", "may be written more than once", R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N]):
              tmp = np.ones((N, M))
              for i, k in map[0:N, 0:M]:
                  if k < i:
                      tmp[i, k] = A[i, k]
              y[:] = np.sum(tmp, axis=1))"},
      {"MapReduceFusion(tmp)", "nothing reduces tmp", R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N]):
              tmp = np.empty((N, M))
              for i, k in map[0:N, 0:M]:
                  tmp[i, k] = A[i, k] * x[k]
              y[:] = 0)"},
      {"MapReduceFusion(A)", "A is not a temporary", R"(
          def f(A: float64[N, M], x: float64[M], y: float64[N]):
              tmp = np.empty((N, M))
              for i, k in map[0:N, 0:M]:
                  tmp[i, k] = A[i, k] * x[k]
              y[:] = 0)"},
      {"MapReduceFusion(tmp)", "the check would be lost", R"(
          def f(A: float64[N], p: int64[N]):
              tmp = np.empty(N)
              for i in map[0:N]:
                  tmp[i] = A[p[i]]
              return np.sum(tmp[1:]))"},
      {"MapReduceFusion(tmp)", "must stay between the two", R"(
          def f(A: float64[N], B: float64[N], y: float64[1]):
              tmp = np.empty(N)
              for i in map[0:N]:
                  tmp[i] = A[i]
              for j in map[0:N]:
                  A[j] = B[j]
              for k in map[0:N]:
                  y[0] += tmp[k] * A[k])"},
  });
}

TEST_CASE("A nested reduction starts afresh on a dirty output") {
  const ir::Program program = parse(R"(
          def f(A: float64[N, M], y: float64[N]):
              for i in map[0:N]:
                  tmp = A[i] * A[i]
                  y[i] = np.sum(tmp))");
  const ir::Program fused = scheduled(program, "MapReduceFusion(tmp)");
  CHECK(run(fused, {{"A", {{1, 2}, {3, 4}}}, {"y", {9, 9}}})["y"] == Numbers{5, 25});
  CHECK(array_ranks(fused).empty());
}

TEST_CASE("Expand gives a library node's maps") {
  check_rewrites({
      {"Expand(S)", "m m(m)", {1}, R"(
          def f(A: float64[N, M]):
              S = np.sum(A, axis=1)
              return S[0] + 1)"},
  });
}

TEST_CASE("Expand needs a library node") {
  check_refusals({
      {"Expand(A)", "no library node writes A", R"(
          def f(A: float64[N, M]):
              S = np.sum(A, axis=1)
              return S[0] + 1)"},
  });
}

} // namespace
} // namespace weir::test::fusion
