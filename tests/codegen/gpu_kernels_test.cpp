// Maps as kernels: their ranges, their temporaries, and the barriers of a block.
#include "tests/codegen/gpu_kit.hpp"

#include <fmt/format.h>

namespace weir::test {
namespace {

TEST_CASE("a grid reaches each index once, and no other", "[gpu]") {
  check_on_gpus(R"(
      def f(A: float32[N], B: int8[N, 3], C: complex64[N]):
          A += 1
          for i, j in map[1:N:3, 2:-1:-2]:
              B[i, j] += 1
          for k in map[1:N:2**57]:
              A[k] *= 2
          C[::-1] += A)",
                with_lengths({0, 1, 2, 255, 256, 257, 1031}));
}

TEST_CASE("ranges may be triangular, shrink to nothing, or come from data", "[gpu]") {
  check_on_gpus(R"(
      def f(A: int64[N, N], R: int8[N], y: int64[N], z: int64[N]):
          for k in range(N):
              for i, j in map[k + 1:N, k + 1:N]:
                  A[i, j] -= A[i, k] * A[k, j]
          for i, j in map[0:N, 0:i]:
              y[j] += A[i, j]
          for i in map[0:N]:
              for k in map[R[i] % 3:R[i] % N]:
                  z[i] += y[k])",
                with_lengths({0, 1, 19}));
}

TEST_CASE("a grid may be a triangle, a band or a simplex", "[gpu]") {
  check_on_gpus(R"(
      def f(A: int32[N, N], B: int64[N, N, N], R: float64[N, N, 70], y: int32[N], s: int64[1]):
          for i, j in map[0:N, 0:i]:
              A[i, j] += i - j
          for i, j in map[0:N, max(i - N // 4, 0):min(i + N // 4 + 1, N)]:
              A[i, j] *= 3
          for i, j in map[0:N, 0:N // (i + 1)]:
              A[i, j] += 1
          for i, j, k in map[0:N, i:N:3, j:i:-2]:
              B[i, j, k] += 1
          for i, j in map[0:N, 0:i + 1]:
              y[j] += A[i, j]
          for i, j in map[0:N, i + 1:N - 2]:
              s[0] += A[j, i]
          for i, j in map[0:N, i:N]:
              e = np.exp(R[i, j] - np.max(R[i, j]))
              R[i, j] = e / np.sum(e))",
                with_lengths({0, 1, 2, 23}));
}

TEST_CASE("a thread takes one element of a triangle, not a row") {
  const GpuText text(R"(
      def f(A: float64[N, N]):
          for i, j in map[0:N, 0:i]:
              A[i, j] = 0)");
  CHECK(occurrences("for (", text.kernels) == 0);
}

TEST_CASE("each thread follows its own control flow", "[gpu]") {
  check_on_gpus(R"(
      def f(O: int32[N]):
          for i in map[0:N]:
              if i % 7 == 3:
                  continue
              x = i + 1
              for n in range(30):
                  while x % 2 == 0:
                      x //= 2
                  if x == 1:
                      break
                  x = 3 * x + 1
              else:
                  n = -1
              O[i] = n)",
                with_lengths({300}));
}

TEST_CASE("an iteration's temporaries are its own, whatever their size", "[gpu]") {
  check_on_gpus(R"(
      def f(A: float64[N, M], E: float64[N, 3, 3]):
          for e in map[0:N]:
              E[e] = E[e] @ E[e].T
          for i in map[0:N]:
              t = np.empty(i + 1)
              t[0] = 1
              for k in range(i):
                  t[k + 1] = t[k] + k
              E[i, 0, 0] = t[i // 2]
          for r in map[0:N]:
              u = A[r] * 2
              big = np.arange(7000) * r
              A[r] = u[::-1] + np.sum(u) + big[-r])",
                {{{"N", 0}, {"M", 3}}, {{"N", 2}, {"M", 0}}, {{"N", 5}, {"M", 300}}});
}

TEST_CASE("a grid that is too large for one launch takes several", "[gpu]") {
  // The workspace has room for a few blocks' arrays, of which little is touched.
  const std::string_view rows = R"(
      def f(Y: int64[N], M: int64):
          for i in map[0:N]:
              t = np.empty(M, dtype=int8)
              for j in map[0:2]:
                  t[j * (M - 1)] = i + j
              Y[i] = t[0] * t[M - 1])";
  const std::string_view wide = R"(
      def f(n: int64):
          Y = np.zeros(3, dtype=int64)
          for i in map[0:n]:
              if i % 2**31 == 1:
                  Y[i // 2**31] = i
          return Y)";
  for (const ir::Machine& machine : gpu_machines()) {
    const auto result = [&](std::string_view source, const std::vector<Argument>& given) {
      return call(compiled(parse(source), "", machine), parse(source), given);
    };
    CHECK(result(rows, {{"N", 5}, {"M", 200e6}})["Y"] == Numbers{0, 2, 6, 12, 20});
    if (!driver::info_of(target_for(machine)).is_simulated) {
      CHECK(result(wide, {{"n", 0x1p32 + 9}}).result() == Numbers{1, 0x1p31 + 1, 0x1p32 + 1});
    }
  }
}

TEST_CASE("barriers stand only where threads meet", "[gpu]") {
  const auto barriers = [](std::string_view index) {
    const std::string source = fmt::format(R"(
        def f(A: float64[N, 64], B: float64[N, 64]):
            for r in map[0:N]:
                for i in map[0:64]:
                    A[r, i] += 1
                for j in map[0:64]:
                    B[r, j] = A[r, {}])",
                                           index);
    check_on_gpus(source, with_lengths({2}), {"Parallelize(r, on=block)"});
    return occurrences("__syncthreads", GpuText(source, "Parallelize(r, on=block)").kernels);
  };
  CHECK(barriers("j") == 0);
  CHECK(barriers("63 - j") == 1);
}

TEST_CASE("a block's threads stay in step through loops and branches on data", "[gpu]") {
  check_on_gpus(R"(
      def f(A: int64[N, 70]):
          for r in map[0:N]:
              t = np.empty(70, dtype=int64)
              d = 1
              while d < 70 and A[r, 1] < 1000:
                  for j in map[0:70]:
                      t[j] = A[r, j] + (A[r, j - d] if j >= d else 0)
                  A[r] = t
                  d *= 2
                  if A[r, 69] % 4 == 0:
                      continue
                  A[r, 0] = np.max(t)
                  if A[r, 68] % 5 == 0:
                      break
              A[r, :A[r, 3] % 9] = d)",
                with_lengths({9}),
                {"", "Auto()", "Parallelize(r, on=block)",
                 "Parallelize(r, on=block)\nParallelize(j, on=thread, threads=20)"});
}

TEST_CASE("a vector's lanes keep their own scalars, in a thread and around threads", "[gpu]") {
  check_on_gpus(R"(
      def f(A: float64[N, 5, 40]):
          for r in map[0:N]:
              for k in map[0:5]:
                  s = r + k * 2.0
                  for t in range(3):
                      s *= s
                      for j in map[0:40]:
                          A[r, k, j] += s)",
                with_lengths({2}),
                {"Parallelize(r, k)\nVectorize(k, width=2)",
                 "Parallelize(r, on=block)\nParallelize(j, on=thread)\nVectorize(k, width=2)"});
}

TEST_CASE("a long row of branches in a block is lowered quickly", "[gpu]") {
  std::string source = "def f(A: int8[N, 40], B: int8[N, 80]):\n  for r in map[0:N]:\n";
  for (int k = 0; k < 40; ++k) {
    source += fmt::format("    if A[r, {0}] > 0:\n      B[r, 2 * {0}:2 * {0} + 2] = 1\n", k);
  }
  check_on_gpus(source, with_lengths({2}), {"Parallelize(r, on=block)"});
}

TEST_CASE("a map that holds shared memory runs on blocks unasked", "[gpu]") {
  const std::string_view source = R"(
      def f(A: float64[N + 2], B: float64[N]):
          for i in map[0:N]:
              B[i] = A[i] + A[i + 1] + A[i + 2])";
  const std::string schedule = "MapTiling(i=32)\nLocalStorage(A, at=i_tile, storage=shared)";
  CHECK_THAT(GpuText(source, schedule).kernels, says("__shared__ f64 A_local[34]"));
  check_on_gpus(source, with_lengths({0, 1, 70}), {schedule});
}

TEST_CASE("a thread whose check fails leaves no other waiting at a barrier", "[gpu]") {
  const ir::Program program = parse(R"(
      def f(A: float64[4], at: int64):
          total = 0.0
          for r in map[0:3]:
              t = np.empty(100)
              for i in map[0:100]:
                  t[i] = A[int(A[0]) + 9 * (i + 100 * r == at)]
              total += np.sum(t * t[::-1])
          return total)");
  std::string kernels = GpuText(program.source->text, "Parallelize(r, on=block)").kernels;
  std::erase(kernels, ' ');
  CHECK_THAT(kernels, says("__syncthreads_or(failed)") && !says("return;\n__syncthreads();"));
  for (const ir::Machine& machine : gpu_machines()) {
    const driver::Kernel kernel = compiled(program, "Parallelize(r, on=block)", machine);
    CHECK_THROWS_WITH(call(kernel, program, {{"A", {1, 2, 3, 4}}, {"at", 170}}),
                      says("kernel.py:6:20: error: index out of range for axis 0 of A"));
    CHECK(call(kernel, program, {{"A", {1, 2, 3, 4}}, {"at", -1}}).result() == Numbers{1200});
  }
}

TEST_CASE("the manual's schedule for a product has the form that it describes", "[gpu]") {
  const std::string_view source = R"(
      def matmul(A: float32[N, K], B: float32[K, M], C: float32[N, M]):
          for i, j, k in map[0:N, 0:M, 0:K]:
              C[i, j] += A[i, k] * B[k, j])";
  const std::string schedule = R"(
      MapTiling(i=64, j=64, k=8)
      MapInterchange(k, i, j)
      Parallelize(i_tile, j_tile, on=block)
      Parallelize(i, j, on=thread, threads=(16, 16))
      LocalStorage(C, at=j_tile, storage=register)
      Parallelize(C_init_0, C_init_1, on=thread, threads=(16, 16))
      Parallelize(C_out_0, C_out_1, on=thread, threads=(16, 16))
      LocalStorage(A, at=k_tile, order=(k, i), storage=shared)
      LocalStorage(B, at=k_tile, storage=shared)
      DoubleBuffer(A_local)
      DoubleBuffer(B_local))";
  const std::string kernels = GpuText(source, schedule).kernels;
  CHECK_THAT(kernels, says("  f32 C_local[16];") && says("__shared__ f32 A_local[1024];") &&
                          says("__shared__ f32 B_local[1024];") && !says("atomic"));
  CHECK(occurrences("__syncthreads", kernels) == 2);
  check_on_gpus(source, {{{"N", 65}, {"K", 17}, {"M", 70}}, {{"N", 1}, {"K", 0}, {"M", 3}}},
                {schedule});
}

} // namespace
} // namespace weir::test
