// The host code of a stand-alone .cu or .hip file, called as its header says.
#include "tests/driver/standalone.hpp"
#include "tests/support/kernel.hpp"
#include "tests/support/targets.hpp"

namespace weir::test {
namespace {

using Size = std::int64_t;
constexpr void* default_stream = nullptr;

ir::Machine each_gpu() {
  return GENERATE(from_range(gpu_machines()));
}

ir::Machine each_simulator() {
  return driver::machine_for(GENERATE(driver::Target::CudaSimulator, driver::Target::HipSimulator));
}

/// It has a table, which the setup fills, and a temporary.
constexpr std::string_view weighted = R"(
    N = weir.symbol("N")
    W = np.arange(N) + 1.0
    def f(X: float64[N], steps: int64):
        for t in range(steps):
            X[:] = X[::-1] * W)";

TEST_CASE("a stand-alone GPU file gives arrays, and scalars on either side", "[gpu]") {
  Standalone code(parse(R"(
      def f(A: float64[N, M], scale: float32):
          return np.sum(A, axis=1) * scale, np.max(A), np.min(A))"),
                  each_gpu());
  const double* a = code.upload<double>({1, 2, 9, 3, 4, 5});
  double* sums = code.upload<double>({7, 7});
  double* least = code.upload<double>({7});
  double largest = 0;
  CHECK(code.call("f", a, 0.5F, sums, &largest, least, Size{2}, Size{3}) == 0);
  CHECK(code.download(sums, 2) == Numbers{6, 6});
  CHECK(largest == 9);
  CHECK(code.download(least, 1) == Numbers{1});
  const int empty = code.call("f", a, 0.5F, sums, &largest, least, Size{0}, Size{3});
  CHECK_THAT(code.call<const char*>("f_error", empty), says("kernel.py:2:") && says("empty"));
}

TEST_CASE("a stand-alone GPU file keeps its tables in a state", "[gpu]") {
  Standalone code(parse(weighted), each_gpu());
  double* x = code.upload<double>({1, 2, 3});
  void* state = nullptr;
  REQUIRE(code.call("f_create", &state, Size{3}) == 0);
  CHECK(code.call("f_run", state, x, Size{1}, default_stream) == 0);
  CHECK(code.download(x, 3) == Numbers{3, 4, 3});
  CHECK(code.call("f_run", state, x, Size{2}, default_stream) == 0);
  CHECK(code.download(x, 3) == Numbers{9, 16, 9});
  code.call<void>("f_destroy", state);

  const int too_large = code.call("f_create", &state, Size{1} << 45);
  CHECK_THAT(code.call<const char*>("f_error", too_large), says("cannot allocate the temporary W"));
  CHECK(state == nullptr);
  CHECK(code.call("f", static_cast<double*>(nullptr), Size{1}, Size{0}) == 0);
}

TEST_CASE("a stand-alone GPU file reports a bad index, and its state stays usable", "[gpu]") {
  Standalone code(parse(R"(
      def f(A: float64[M], P: int32[N], B: float64[N]):
          for i in map[0:N]:
              B[i] = A[P[i]])"),
                  each_gpu());
  const double* a = code.upload<double>({1, 2});
  double* b = code.upload<double>({0, 0, 0});
  void* state = nullptr;
  REQUIRE(code.call("f_create", &state, Size{2}, Size{3}) == 0);
  const int fault = code.call("f_run", state, a, code.upload<int>({0, 2, 0}), b, default_stream);
  CHECK_THAT(code.call<const char*>("f_error", fault), says("kernel.py:3:16: error: index out"));
  CHECK(code.call("f_run", state, a, code.upload<int>({1, 0, -1}), b, default_stream) == 0);
  CHECK(code.download(b, 3) == Numbers{2, 1, 2});
  code.call<void>("f_destroy", state);
}

TEST_CASE("a stand-alone GPU file only enqueues on the caller's stream, and leaks nothing") {
  Standalone code(parse(weighted), each_simulator());
  double* x = code.upload<double>({1, 2, 3});
  void* state = nullptr;
  void* stream = &code; // a simulator takes any handle
  REQUIRE(code.call("f_create", &state, Size{3}) == 0);
  CHECK(code.take_record().waits > 0);

  CHECK(code.call("f_run", state, x, Size{5}, stream) == 0);
  const RuntimeRecord run = code.take_record();
  CHECK(run.streams == std::set{stream});
  CHECK(run.waits == 0);
  CHECK(run.live_allocations > 0);

  Numbers on_host(3);
  const int failure = code.call("f_run", state, on_host.data(), Size{1}, stream);
  CHECK_THAT(code.call<const char*>("f_error", failure),
             says("the GPU failed") && says("not in device memory"));
  code.call<void>("f_destroy", state);
  CHECK(code.take_record().live_allocations == 0);
}

} // namespace
} // namespace weir::test
