// The host keeps the control flow around kernels, and the device keeps the data.
#include "tests/codegen/gpu_kit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

namespace weir::test {
namespace {

TEST_CASE("a time loop only enqueues", "[gpu]") {
  const std::string_view source = R"(
      def f(A: float64[N], B: float64[N], E: float64[5]):
          u, v = A, B
          time = 0.0
          for t in range(5):
              time += 0.25
              v[1:-1] = u[:-2] + u[2:] + time
              v[:1] = time
              v -= np.max(v)
              E[t] = np.sum(v)
              u, v = v, u)";
  for (const char* schedule : {"", "Auto()"}) {
    CHECK_THAT(GpuText(source, schedule).run,
               says("t < 5") && says("time + 0.25") && !says("fetch("));
  }
  check_on_gpus(source, with_lengths({1, 2, 259}));
}

TEST_CASE("a loop on device data fetches only its condition", "[gpu]") {
  const std::string_view source = R"(
      def f(A: int64[N]):
          A[:] = np.abs(A) * 9
          rounds = 0
          while np.sum(A) > 0:
              A //= 2
              rounds += 1
          return rounds)";
  CHECK(occurrences("fetch(", GpuText(source).run) == 1);
  check_on_gpus(source, with_lengths({0, 1, 300}));
}

TEST_CASE("conjugate gradients keep their scalars on the device", "[gpu]") {
  const std::string_view source = R"(
      def f(A: float64[N, N], b: float64[N]):
          S = A @ A.T + 900 * np.eye(N)
          x = np.zeros(N)
          r = b.copy()
          p = b.copy()
          rr = r @ r
          while rr > 1e-28:
              q = S @ p
              alpha = rr / (p @ q)
              x += alpha * p
              r -= alpha * q
              old, rr = rr, r @ r
              p[:] = r + rr / old * p
          return x)";
  CHECK(occurrences("fetch(", GpuText(source).run) == 1);
  check_on_gpus(source, with_lengths({0, 11}), {"Auto()"});
}

TEST_CASE("a sequential loop with early exits is one launch", "[gpu]") {
  const std::string_view source = R"(
      def f(A: float64[N], B: float64[N], limit: int64):
          for t in range(4):
              B += A
              if t == 1:
                  continue
              for i in range(N):
                  if B[i] > limit:
                      return t * 100 + i
                  if B[i] < -limit:
                      break
              else:
                  B -= 1
          return -1)";
  CHECK_THAT(GpuText(source).kernels, says("for (i64 i = 0"));
  std::vector<Sizes> sizes{{{"N", 0}, {"limit", 0}}};
  for (const std::int64_t limit : {0, 3, 6, 9, 12, 15, 99}) {
    sizes.push_back({{"N", 9}, {"limit", limit}});
  }
  check_on_gpus(source, sizes);
}

TEST_CASE("scalars that one run of statements uses alone take no device memory", "[gpu]") {
  std::string source = "def f(A: int64[N + 1]):\n  x0 = A[0]\n";
  for (int k = 1; k <= 520; ++k) { // more pointers than a kernel may take
    source += fmt::format("  x{} = x{} * 3 + A[N]\n", k, k - 1);
  }
  source += "  A[0] = x520\n";
  CHECK_THAT(GpuText(source).run, !says("reserve"));
  check_on_gpus(source, with_lengths({2}), {""});
}

TEST_CASE("a kernel with more parameters than a device takes is refused", "[gpu]") {
  std::vector<std::string> names;
  while (names.size() < 512) {
    names.push_back(fmt::format("x{}", names.size()));
  }
  const std::string source =
      fmt::format("def f(A: int64[1], {}: int64):\n  A[0] = 0\n  A[0] += {}\n",
                  fmt::join(names, ": int64, "), fmt::join(names, "\n  A[0] += "));
  CHECK_THROWS_WITH(GpuText(source),
                    says("kernel.py:2:3: error: this exceeds the limit of 511 arrays, scalars"));
}

TEST_CASE("the host reads elements of any layout, at any index, only where it may", "[gpu]") {
  check_on_gpus(R"(
      def f(Z: complex128[N], W: weir.split(complex64[N]), P: weir.strided(int8[N]), z: complex128):
          for t in range(3):
              if t < N and (Z[int((z * z * z).real) % N] * W[P[t] % N]).real > 0:
                  Z *= W
              n = P[0] % 5 if N > 0 else 2
              W[:n] = np.arange(n)[:N] * 1j)",
                with_lengths({5, 6}));
}

TEST_CASE("a loop that stays on the host ignores its vectors and unrolling", "[gpu]") {
  check_on_gpus(R"(
      def f(A: float64[N], B: float64[5, N]):
          for t in range(2):
              s = 0
              for k in map[0:7]:
                  s += k * t
              for i, j in map[0:5, 0:N]:
                  B[i, j] += A[j] + s)",
                with_lengths({9}),
                {"Vectorize(k, width=4)\nVectorize(i)\nParallelize(j)",
                 "Unroll(t)\nUnroll(k, by=3)\nUnroll(i, by=2)\nParallelize(j)"});
}

TEST_CASE("a map whose temporaries take their shape from data runs from the host", "[gpu]") {
  check_on_gpus(R"(
      def f(R: int8[N], Y: float64[N]):
          for i in map[0:N]:
              t = np.arange(R[i] % 9) * 2.0
              Y[i] = np.sum(t * t[::-1]))",
                with_lengths({0, 7}), {"", "Auto()", "Parallelize(i, on=block)"});
}

TEST_CASE("a large table of literals is filled once", "[gpu]") {
  std::vector<int> entries(700);
  std::iota(entries.begin(), entries.end(), 1000);
  const auto source = [&](std::string_view change) {
    return fmt::format(R"(
        W = np.exp(-2j * np.pi * np.arange(4096) / 4096)
        def f(Y: complex128[N]):
            for i in map[0:N]:
                T = np.array([{}])
                {}
                Y[i] = T[i * i % 700] * W[i * 7 % 4096])",
                       fmt::join(entries, ", "), change);
  };
  const GpuText text(source("pass"));
  CHECK(occurrences("launch(", text.setup) == 2);
  CHECK(occurrences("launch(", text.run) == 1);
  check_on_gpus(source("pass"), with_lengths({300}), {""});
  entries.resize(700 / 10);
  check_on_gpus(fmt::format(R"(
      def f(Y: int64[N]):
          for i in map[0:N]:
              T = np.array([{}])
              Y[i] = T[i % 3]
              T[1] = 5
              Y[i] += T[i % 2])",
                            fmt::join(entries, ", ")),
                with_lengths({7}), {""});
}

TEST_CASE("a fault ends the loops that depend on it, and names its line", "[gpu]") {
  const auto [source, message] = GENERATE(table<std::string, std::string>({
      {R"(
        def f(A: int64[N]):
            while True:
                A += 1
                assert A[0] < 5, "too large")",
       "kernel.py:4:9: error: assertion failed: too large"},
      {R"(
        def f(A: int64[N]):
            for i in map[0:N]:
                A[i] = 2 + A[i + A[i] * N + N]
            for i in map[0:N]:
                while A[i] != 1:
                    A[i] -= 2)",
       "kernel.py:3:"},
      {R"(
        def f(A: int64[N]):
            n = A[A[0] + N]
            return np.sum(np.ones(n + 2**60)))",
       "kernel.py:2:9: error: index out of range for axis 0 of A"},
      {R"(
        def f(A: int64[N], B: int64[N, N]):
            for i in range(N):
                s = weir.stream(int64)
                s.push(B[A[i] + N, (i + 1) % (N // 2)]))",
       "kernel.py:4:16: error: index out of range for axis 0 of B"},
  }));
  const ir::Program program = parse(source);
  for (const ir::Machine& machine : gpu_machines()) {
    CHECK_THROWS_WITH(call(compiled(program, "", machine), program, {{"N", 3}}), says(message));
  }
}

TEST_CASE("names that CUDA, HIP or the generated code use are free for kernels", "[gpu]") {
  const std::vector<std::string> names{
      "blockIdx",  "blockDim",   "warpSize",      "dim3",          "float4",     "exp",
      "fabsf",     "atomicAdd",  "atomicCAS",     "__syncthreads", "__shared__", "CUDART_VERSION",
      "hipMalloc", "cudaFree",   "stdin",         "status",        "Status",     "Piece",
      "Device",    "Calls",      "kernels",       "launch",        "fetch",      "finish",
      "allocate",  "stream",     "state",         "block",         "thread",     "tile",
      "blocks",    "slot_count", "device_failed", "check_kernels", "locked",     "load_wide"};
  check_on_gpus(fmt::format(R"(
      def norm({}: float32[N]):
          {}[:] += np.exp({} - 9)
          return np.sum({}), np.max(np.abs({})), np.prod(1j + 0 * {}))",
                            fmt::join(names, ": float32[N], "), names[0], names[1],
                            fmt::join(names, " + "), names[2], names[3]),
                with_lengths({9}), {"Auto()"});
}

} // namespace
} // namespace weir::test
