// NVRTC and hiprtc compile the optimiser's kernels, and find registers enough for them.
#include "driver/pipeline.hpp"
#include "driver/source.hpp"
#include "ir/dft.hpp"
#include "runtime/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/examples.hpp"
#include "tests/toolkits/resources.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace weir::test {
namespace {

using driver::Target;

constexpr int skipped = 77;

constexpr const char* bound_by_memory = R"(
def f(A: float32[N, M], B: float32[N, M], T: float32[M, N], S: float32[N], C: float32[M]):
    B[1:-1, 1:-1] = 0.25 * (A[1:-1, :-2] + A[1:-1, 2:] + A[2:, 1:-1] + A[:-2, 1:-1])
    T[:] = B.T
    S[:] = np.sum(A, axis=1)
    C[:] = np.sum(B, axis=0)
    A[:] = 2 * A + B
    return np.max(T)
)";

/// One kernel for a line, two for a long one, and each detour.
constexpr const char* transforms_of_all_sizes = R"(
def f(A: complex64[B, 16], C: complex128[B, 1000], D: complex64[B, 4096], E: complex128[65536],
      P: complex64[97, B], Q: float64[B, 206]):
    A[:] = np.fft.fft(A)
    C[:] = np.fft.ifft(C)
    D[:] = np.fft.fft(D)
    E[:] = np.fft.fft(E)
    P[:] = np.fft.fft(P, axis=0)
    return np.fft.rfft(Q)
)";

/// A ragged row, a histogram of unknown size, and atomics and pushes in divergent code.
constexpr const char* irregular = R"(
def f(starts: int32[V + 1], targets: int32[E], depth: int32[V], W: float64[K]):
    frontier, weights = weir.stream(int32), weir.stream(complex64)
    frontier.push(0)
    for u in weir.consume(frontier):
        for e in map[starts[u]:starts[u + 1]]:
            v = targets[e]
            if depth[v] < 0 and weir.atomic_cas(depth[v], -1, depth[u] + 1) < 0:
                frontier.push(v)
            else:
                weights.push(v * 1j)
    for w in weir.consume(weights):
        W[int(w.imag)] += w.real
)";

/// Its 300 values are all live at once.
constexpr const char* crowded = R"(
extern "C" __global__ void __launch_bounds__(1024) crowded(volatile float* x) {
  float values[300];
  _Pragma("unroll") for (int i = 0; i < 300; ++i) values[i] = x[threadIdx.x + i];
  _Pragma("unroll") for (int i = 0; i < 300; ++i) x[threadIdx.x] = values[299 - i];
}
)";

driver::Source example(const std::string& name, driver::Sizes sizes, std::string_view type = {},
                       std::string_view replacement = {}) {
  std::string text = runtime::read_file(examples_folder() / name);
  for (std::size_t at = 0; !type.empty() && (at = text.find(type)) != std::string::npos;) {
    text.replace(at, type.size(), replacement);
  }
  return {driver::KernelText{{fmt::format("{} {}", name, replacement), text}}, std::move(sizes)};
}

std::vector<driver::Source> tuned_programs() {
  const driver::Sizes cube{{"N", 4096}, {"M", 4096}, {"K", 4096}};
  const driver::Sizes batch{{"N", 64}, {"M", 1 << 16}};
  std::vector<driver::Source> programs{example("matmul.py", cube, "float64", "float32"),
                                       example("matmul.py", {}, "float64", "float32"),
                                       example("dft.py", batch, "complex128", "complex64"),
                                       example("dft.py", batch),
                                       driver::source_of({"bound by memory", bound_by_memory}),
                                       driver::source_of({"irregular", irregular}),
                                       driver::source_of({"transforms", transforms_of_all_sizes})};
  for (const std::filesystem::path& file : examples()) {
    driver::Source& source = programs.emplace_back(driver::load_source(file));
    for (const ir::Expr& length : ir::length_symbols(build_graph(source))) {
      source.sizes.emplace(length.name(), 256);
    }
  }
  return programs;
}

std::vector<KernelResources> resources_of(const std::string& text, const ir::Gpu& gpu) {
  return test::resources_of(runtime::gpu::compile_kernels(text, gpu), gpu.platform);
}

void check_no_spills(const driver::Source& source, const driver::Options& options) {
  const ir::Program program = schedule(build_graph(source), options).program;
  const std::string text = codegen::generate_hosted_gpu(program, {options.machine}).device;
  INFO(program.source->name << ", with " << source.sizes.size() << " sizes fixed");
  const std::vector<KernelResources> kernels = resources_of(text, *options.machine.gpu);
  REQUIRE_FALSE(kernels.empty());
  // The library's sines and cosines reduce huge angles in an array on the stack.
  const bool has_sines = text.find("sin(") != std::string::npos;
  for (const KernelResources& kernel : kernels) {
    CAPTURE(kernel.name, kernel.registers, kernel.stack_bytes);
    CHECK(kernel.registers > 0);
    CHECK(kernel.spilled_bytes == 0);
    CHECK(kernel.stack_bytes <= (has_sines ? 64 : 0));
  }
}

void check_compiler(Target target, std::string_view arch, const std::string& future_arch) {
  const driver::Options options{target, machine_for(target, arch), driver::automatic_schedule()};
  const ir::Gpu& gpu = *options.machine.gpu;
  if (const runtime::Tool compiler = runtime::gpu::describe_compiler(gpu.platform);
      !compiler.found) {
    fmt::print("Skipped: {}\n", compiler.detail);
    std::exit(skipped); // NOLINT(concurrency-mt-unsafe)
  }
  for (const driver::Source& source : tuned_programs()) {
    check_no_spills(source, options);
  }
  CHECK(resources_of(crowded, gpu).at(0).spilled_bytes > 0);
  CHECK_THROWS_WITH(resources_of(crowded, {gpu.platform, future_arch}),
                    says("cannot compile for " + future_arch + ": install a release"));
  CHECK_THROWS_AS(resources_of("not C++", gpu), ir::InternalError);
}

TEST_CASE("NVRTC compiles the tuned kernels for sm_90 without spills", "[nvrtc]") {
  check_compiler(Target::Cuda, "sm_90", "sm_990");
}

TEST_CASE("hiprtc compiles the tuned kernels for gfx90a without spills", "[hiprtc]") {
  check_compiler(Target::Hip, "gfx90a", "gfx9900");
}

} // namespace
} // namespace weir::test
