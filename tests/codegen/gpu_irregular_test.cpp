// Streams that outgrow their memory, histograms and ragged rows on a GPU.
#include "runtime/compile.hpp"
#include "runtime/gpu/calls.hpp"
#include "runtime/gpu/device.hpp"
#include "tests/codegen/gpu_kit.hpp"

#include <fmt/format.h>

#include <numeric>
#include <ranges>

namespace weir::test {
namespace {

/// Stands between generated host code and a simulator, and counts what is asked of that.
struct Meter {
  std::shared_ptr<runtime::gpu::Device> device;
  std::unique_ptr<runtime::gpu::Kernels> kernels;
  std::map<void*, std::uint64_t> held{};
  int launches = 0;

  std::uint64_t bytes() const {
    const auto sizes = std::views::values(held);
    return std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0});
  }

  static Meter& at(void* self) { return *static_cast<Meter*>(self); }

  /// The device has no room for an array of a megabyte.
  runtime::gpu::Calls calls() {
    return {this,
            [](void* self, void** memory, std::uint64_t size) {
              *memory = size < 1'000'000 ? at(self).device->allocate(size) : nullptr;
              at(self).held[*memory] = *memory != nullptr ? size : 0;
              return true;
            },
            [](void* self, void* memory) {
              at(self).held.erase(memory);
              at(self).device->release(memory);
            },
            [](void* self, void* memory, std::uint64_t size) {
              at(self).device->clear(memory, size, nullptr);
              return true;
            },
            [](void* self, void* to, const void* from, std::uint64_t size) {
              at(self).device->copy_out(to, from, size, nullptr);
              return true;
            },
            [](void* self, int, const char* name, auto blocks, auto threads, void** arguments) {
              ++at(self).launches;
              at(self).device->launch({at(self).kernels->find(name), blocks, threads, arguments},
                                      nullptr);
              return true;
            }};
  }
};

TEST_CASE("a stream keeps its capacity, which is at most twice its values") {
  const ir::Gpu gpu = runtime::gpu::describe_gpu(ir::Gpu::Platform::Cuda, "sm_90");
  const codegen::HostedGpuCode code = codegen::generate_hosted_gpu(parse(R"(
      def f(n: int64):
          s = weir.stream(complex128)
          for i in map[0:n]:
              s.push(i)
          for z in weir.consume(s):
              assert z.real < n)"),
                                                                   {{.gpu = gpu}});
  const auto device = runtime::gpu::simulated_device(gpu);
  Meter meter{device, device->load(device->compile(code.device))};
  const runtime::gpu::Calls calls = meter.calls();
  const runtime::Module host = runtime::compile(code.host, eager_machine());
  void* state = nullptr;
  std::array<std::int64_t, 3> detail{};
  REQUIRE(host.function<int(void**, void*, void*, const void*)>("weir_create")(
              &state, nullptr, detail.data(), &calls) == 0);
  const auto launches_for = [&](std::int64_t count) {
    const std::array<void*, 1> arguments{&count};
    meter.launches = 0;
    const int fault = host.function<int(void*, void* const*, void*)>("weir_run")(
        state, arguments.data(), detail.data());
    return fault == 0 ? std::to_string(meter.launches)
                      : host.function<const char*(int)>("weir_error")(fault);
  };
  CHECK(launches_for(4096) == "2");
  CHECK(launches_for(9000) == "3");
  CHECK(launches_for(9500) == "2");
  CHECK(meter.bytes() <= 2 * sizeof(std::complex<double>) * 9000);
  CHECK_THAT(launches_for(51'000), says("kernel.py:2:") && says("cannot allocate the stream s"));
  CHECK(launches_for(5) == "2");
  host.function<void(void*)>("weir_destroy")(state);
  CHECK(meter.bytes() == 0);
}

TEST_CASE("a stream that overflows leaves no trace of the attempts", "[gpu]") {
  // Each round doubles the values, and the first capacity is 4,096 of them.
  const ir::Program program = parse(R"(
      def f(A: int32[N], H: weir.strided(int64[3]), tickets: int32[1], out: int64[M]):
          work, done = weir.stream(complex128), weir.stream(int64)
          seen, rounds, total = np.ones(3, int64), 10, 5
          for i in map[0:N]:
              work.push(complex(3, A[i]))
              H[i % 3] += 1
          for t in range(2):
              rounds += 1
              for z in weir.consume(work):
                  seen[int(z.real) % 3] += int(z.imag)
                  total += 1
                  if z.real > 0:
                      work.push(z - 1)
                      work.push(z - 1 + 1j)
                  else:
                      done.push(weir.atomic_add(tickets[0], 1))
          n = done.drain(out)
          H += seen
          out[:] = np.sum(out[:n])
          return rounds, total, n)");
  for (const ir::Machine& machine : gpu_machines()) {
    check_compiled(program, "Auto()", {{{"N", 2100}, {"M", 16800}}, {{"N", 3}, {"M", 30}}},
                   machine);
  }
}

TEST_CASE("an attempt saves only what it could spoil, and waits only where it must", "[gpu]") {
  const GpuText partition(R"(
      def f(A: float32[N], low: float32[N], high: float32[N]):
          A *= 2
          a, b = weir.stream(float32), weir.stream(float32)
          for i in map[0:N]:
              if A[i] < 0:
                  a.push(A[i])
              else:
                  b.push(A[i])
          a.drain(low)
          for x in weir.consume(b):
              high[0] += x)");
  CHECK_THAT(partition.run, !says("_saved"));
  CHECK(occurrences("tally(", partition.run) == 1);

  const GpuText levels(R"(
      def f(depth: int32[N]):
          for level in range(N):
              found = weir.stream(int32)
              found.push(level)
              for v in weir.consume(found):
                  depth[v] += 1)");
  CHECK(levels.run.find("depth_saved") < levels.run.find("for (i64 level"));
}

TEST_CASE("a fault is reported although a stream overflowed, and the kernel goes on", "[gpu]") {
  const ir::Program program = parse(R"(
      def f(A: float64[2], last: int64, out: float64[M]):
          s = weir.stream(float64)
          for i in map[0:9000]:
              s.push(A[last * (i // 8999)])
          return s.drain(out))");
  for (const ir::Machine& machine : gpu_machines()) {
    const driver::Kernel kernel = compiled(program, "", machine);
    const auto with = [&](double last, double room) {
      return call(kernel, program, {{"A", {1, 2}}, {"last", last}, {"M", room}});
    };
    CHECK_THROWS_WITH(with(7, 9000), says("kernel.py:4:") && says("(got 7, but the size is 2)"));
    CHECK_THROWS_WITH(with(1, 8999), says("kernel.py:5:") && says("(got 9000, but the size is"));
    const Numbers out = with(1, 9000)["out"];
    CHECK(std::reduce(out.begin(), out.end()) == 9001);
  }
}

TEST_CASE("pushes and atomics may stand anywhere in a block's code", "[gpu]") {
  check_on_gpus(R"(
      def f(A: int32[N, M], C: int32[N], S: int64[2]):
          s = weir.stream(int64)
          for i in map[0:N]:
              s.push(i)
              for j in map[0:M]:
                  if A[i, j] > 0:
                      s.push(weir.atomic_add(C[i], 1))
                  else:
                      s.push(-j)
              C[i] = 2 * C[i]
              for k in map[0:M]:
                  weir.atomic_add(C[i], 3)
              s.push(C[i])
          for v in weir.consume(s):
              S[v % 2] += v * v)",
                {{{"N", 3}, {"M", 150}}},
                {"Parallelize(i)\nUnroll(j, by=3)",
                 "Parallelize(i, on=block)\nParallelize(j, on=thread, threads=80)"});
}

TEST_CASE("a block gathers its pushes, if their number has a small bound", "[gpu]") {
  const std::string_view source = R"(
      def f(A: int8[N], S: complex128[2]):
          s, t = weir.stream(int8), weir.stream(complex64)
          for i in map[0:N]:
              for j in range(2):
                  s.push(A[i] + j)
                  if A[i] > 0:
                      t.push(i + 1j)
              S[0] += 1
          for v in weir.consume(s):
              for k in range(v):
                  t.push(k)
          for z in weir.consume(t):
              S[1] += z)";
  CHECK(occurrences("close_outbox<", GpuText(source).kernels) == 2);
  check_on_gpus(source, with_lengths({1, 700}), {""});
}

TEST_CASE("a small histogram is counted in shared memory", "[gpu]") {
  const std::string_view source = R"(
      def f(A: uint8[N, 48], H: int64[256]):
          for i, j in map[0:N, 0:48]:
              H[A[i, j]] += 1)";
  const std::string kernels = GpuText(source, "Auto()").kernels;
  CHECK_THAT(kernels, says("__shared__ u32 H_own[256]") && says("load_wide(A_part"));
  CHECK(occurrences("atomic_add_i64(", kernels) == 1);
  check_on_gpus(source, with_lengths({0, 1, 301}), {"Auto()"});
}

TEST_CASE("a block merges its counts before they overflow", "[gpu]") {
  // Three tiles for the first block, each of which takes half of the range of a count.
  const std::string_view source = R"(
      def f(A: uint8[N], H: int64[256]):
          for i in map[0:N]:
              for j in map[0:2]:
                  H[A[i] % 1] += 2 ** 30)";
  const std::string schedule = "Parallelize(i, on=block)";
  CHECK_THAT(GpuText(source, schedule).kernels, says("u32 H_own"));
  check_compiled(parse(source), schedule, with_lengths({4097}), gpu_machines().front());
}

TEST_CASE("histograms of any shape and operation have a copy where it fits", "[gpu]") {
  const std::string_view source = R"(
      def f(P: int32[N], X: float32[N], W: complex64[K, 3], top: int8[5], total: float32[1]):
          for i in map[0:N]:
              W[P[i] % K, 1:] += X[i] * 1j
              W[0, 1] += 1
              top[P[i] % 5] = max(top[P[i] % 5], int8(i))
              total[0] += X[i])";
  const std::string kernels = GpuText(source).kernels;
  CHECK(occurrences("__shared__ f32 W_own", kernels) == 1);
  CHECK(occurrences("__shared__ i8 top_own", kernels) == 2);
  check_on_gpus(source, {{{"N", 700}, {"K", 341}}, {{"N", 700}, {"K", 342}}}, {""});
}

TEST_CASE("a thread takes a short row alone, and a block a long one", "[gpu]") {
  const std::string_view body = GENERATE(R"(
              y[i] = 0
              for k in map[starts[i]:starts[i + 1]]:
                  y[i] += x[k])",
                                         R"(
              if i % 7 == 3:
                  continue
              total = 0.0
              for v in x[starts[i]:starts[i + 1]]:
                  total += v
              y[i] = total * total + y[i])");
  const ir::Program program = parse(fmt::format(R"(
      def f(starts: int32[N + 1], x: float64[Z], y: float64[N]):
          for i in map[0:N]:{})",
                                                body));
  // With this many rows, each block has two.
  constexpr std::int64_t rows = 16'385;
  ComplexNumbers starts{0};
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t length = row % 1000 < 3 ? 9 + row / 100 : row % 3;
    starts.push_back(starts.back() + static_cast<double>(length));
  }
  const auto entries = static_cast<std::int64_t>(starts.back().real());
  const std::vector<Argument> given{{"starts", array(ir::Type::Int32, {rows + 1}, starts)},
                                    {"x", random_array(ir::Type::Float64, {entries})},
                                    {"y", random_array(ir::Type::Float64, {rows})}};
  const Numbers expected = run(program, given)["y"];
  CHECK_THAT(source_of(program, "Auto()", gpu_machines().front()), says("long_rows["));
  for (const ir::Machine& machine : gpu_machines()) {
    CHECK(call(compiled(program, "Auto()", machine), program, given)["y"] == expected);
  }
}

TEST_CASE("a row whose length depends on its own effects is run once", "[gpu]") {
  check_on_gpus(R"(
      def f(lengths: int32[N], S: int64[N]):
          for i in map[0:N]:
              lengths[i] = 9 * lengths[i] + 5
              for k in map[0:lengths[i]]:
                  S[i] += k)",
                with_lengths({9}), {"Auto()"});
}

} // namespace
} // namespace weir::test
