// What whole calls of a kernel ask of the driver: which copy, which wait, and on what stream.
#include "driver/pipeline.hpp"
#include "runtime/compile.hpp"
#include "tests/runtime/doubles/double.hpp"
#include "tests/support/kernel.hpp"

#include <future>

namespace weir::test::doubles {
namespace {

using driver::View;

constexpr std::string_view steps = R"(
    def f(x: float64[N], y: float64[N]):
        for t in range(3):
            y[:] = y[::-1] + x)";

constexpr std::array<std::int64_t, 1> shape{1000};
constexpr std::size_t bytes = 8 * shape[0];

/// The real host code. The doubles' kernels compute nothing, so they need no compiler.
driver::Kernel compile(const Double& gpu, std::string_view source) {
  const std::shared_ptr<driver::Device> device = gpu.open();
  driver::Options options{.schedule = driver::automatic_schedule()};
  options.machine.gpu = device->description();
  const ir::Program program = parse(source);
  codegen::HostedGpuCode code =
      codegen::generate_hosted_gpu(driver::schedule(program, options).program, {options.machine});
  std::ranges::replace(code.device, '(', '\0');
  return {program,
          driver::gpu_engine(program, true, runtime::compile(code.host, options.machine), device,
                             image_for(gpu.library().platform(), code.device)),
          device};
}

View device_view(const Double& gpu, Memory kind = Memory::Device) {
  return {.data = gpu.allocate(kind, bytes), .shape = shape, .on_device = true};
}

void call(const driver::Kernel& kernel, const std::vector<View>& arguments, void* stream) {
  double result = 0;
  kernel.call(arguments, [&](auto&&...) { return &result; }, {stream, true});
}

/// How many of the calls that `work` makes have each of these words in their names.
std::vector<int> counts(const Double& gpu, const std::vector<std::string>& words,
                        const std::function<void()>& work) {
  const std::size_t before = gpu->record().calls.size();
  work();
  const std::vector<std::string> calls = gpu->record().calls;
  std::vector<int> found(words.size());
  for (const std::string& name : std::span(calls).subspan(before)) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      found[i] += name.find(words[i]) != std::string::npos ? 1 : 0;
    }
  }
  return found;
}

TEST_CASE("a call on device arrays copies nothing and only enqueues") {
  const Double gpu(GENERATE(platforms()));
  const std::vector arguments{device_view(gpu), device_view(gpu)};
  void* stream = gpu->make_stream();
  const driver::Kernel kernel = compile(gpu, steps);
  CHECK(counts(gpu, {"Memcpy", "Synchronize"}, [&] { call(kernel, arguments, stream); }) ==
        std::vector{0, 0});
  CHECK(counts(gpu, {"Memcpy", "Synchronize", "lloc", "Free"},
               [&] { call(kernel, arguments, stream); }) == std::vector{0, 0, 0, 0});
  CHECK(gpu->record().launches.empty());

  gpu->finish_work();
  CHECK(gpu->record().launches.size() >= 6);
  for (const Launched& launch : gpu->record().launches) {
    CHECK(launch.stream == stream);
  }
}

TEST_CASE("host arrays cross once, however many steps there are") {
  const Double gpu(GENERATE(platforms()));
  Numbers x(shape[0]);
  Numbers y(shape[0]);
  const std::vector<View> arguments{{.data = x.data(), .shape = shape},
                                    {.data = y.data(), .shape = shape}};
  {
    const driver::Kernel kernel = compile(gpu, steps);
    call(kernel, arguments, nullptr);
    CHECK(counts(gpu, {"HtoD", "DtoH", "lloc"}, [&] { call(kernel, arguments, nullptr); }) ==
          std::vector{2, 1, 0});

    const driver::Kernel copy = compile(gpu, "def f(x: float64[N], y: float64[N]): y[:] = x");
    CHECK(counts(gpu, {"HtoD", "DtoH"}, [&] { call(copy, arguments, nullptr); }) ==
          std::vector{1, 1});
  }
  CHECK(!gpu.has_leaks());
}

TEST_CASE("a scalar result waits for its own stream alone") {
  const Double gpu(GENERATE(platforms()));
  void* busy = gpu->make_stream();
  void* stream = gpu->make_stream();
  const driver::Kernel other = compile(gpu, steps);
  const driver::Kernel sum = compile(gpu, "def f(x: float64[N]): return np.sum(x)");
  call(other, {device_view(gpu), device_view(gpu)}, busy);
  call(sum, {device_view(gpu)}, stream);
  CHECK_FALSE(gpu->record().launches.empty());
  for (const Launched& launch : gpu->record().launches) {
    CHECK(launch.stream == stream);
  }
}

TEST_CASE("calls that share a workspace stay in order across streams") {
  const Double gpu(GENERATE(platforms()));
  const std::vector arguments{device_view(gpu), device_view(gpu)};
  void* first = gpu->make_stream();
  void* second = gpu->make_stream();
  const driver::Kernel kernel = compile(gpu, steps);
  call(kernel, arguments, first);
  call(kernel, arguments, second);
  kernel.device()->wait(second);
  REQUIRE_FALSE(gpu->record().launches.empty());
  CHECK(gpu->record().launches.front().stream == first);
  CHECK(gpu->record().launches.back().stream == second);
}

TEST_CASE("a call refuses memory that the device cannot use as it is") {
  const Double gpu(GENERATE(platforms()));
  const driver::Kernel kernel = compile(gpu, steps);
  const View good = device_view(gpu);
  for (const Memory kind : {Memory::OtherDevice, Memory::Pinned}) {
    CHECK_THROWS_WITH(call(kernel, {good, device_view(gpu, kind)}, nullptr),
                      says("argument y is a device view, but is not in the memory of A double"));
  }
  const View too_short{.data = gpu.allocate(Memory::Device, 8), .shape = shape, .on_device = true};
  CHECK_THROWS_WITH(call(kernel, {good, too_short}, nullptr), says("reaches outside"));
  CHECK_NOTHROW(call(kernel, {good, device_view(gpu, Memory::Managed)}, nullptr));
}

TEST_CASE("whichever driver call fails within a call, the kernel stays usable") {
  const Double gpu(GENERATE(platforms()));
  Numbers x(shape[0]);
  const std::vector<View> arguments{{.data = x.data(), .shape = shape}, device_view(gpu)};
  const driver::Kernel kernel = compile(gpu, steps);
  call(kernel, arguments, nullptr);
  gpu->finish_work();
  const int count = counts(gpu, {""}, [&] { call(kernel, arguments, nullptr); })[0];
  REQUIRE(count > 10);
  for (int n = 1; n <= count; ++n) {
    CAPTURE(n);
    gpu->finish_work();
    gpu->change({.failing_call = static_cast<int>(gpu->record().calls.size()) + n});
    CHECK_THROWS_WITH(call(kernel, arguments, nullptr), says("failed: a planted failure"));
    CHECK_NOTHROW(call(kernel, arguments, nullptr));
  }
}

TEST_CASE("threads call one kernel, each on its own stream", "[threads]") {
  const Double gpu(GENERATE(platforms()));
  const driver::Kernel kernel = compile(gpu, steps);
  const auto work = [&](int calls) {
    const std::vector arguments{device_view(gpu), device_view(gpu)};
    void* stream = gpu->make_stream();
    while (calls-- > 0) {
      call(kernel, arguments, stream);
    }
    kernel.device()->wait(stream);
  };
  work(1);
  const std::size_t per_call = gpu->record().launches.size();
  std::vector<std::future<void>> threads(24);
  std::ranges::generate(threads, [&] { return std::async(std::launch::async, work, 5); });
  std::ranges::for_each(threads, &std::future<void>::get);
  CHECK(gpu->record().launches.size() == per_call * (1 + 24 * 5));
}

} // namespace
} // namespace weir::test::doubles
