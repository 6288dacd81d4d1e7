// Transforms inside kernels, as generated code.
#include "driver/check.hpp"
#include "tests/codegen/compiled.hpp"

#include <numbers>
#include <thread>

namespace weir::test {

TEST_CASE("zero padding gives the right transforms", "[gpu]") {
  const ir::Machine machine = GENERATE(from_range(cpu_and_gpus()));
  const std::string schedule = GENERATE("", "Auto()");
  const ir::Program program = parse(R"(
      def f(x: float64[N], A: float64[P, Q], K: float64[1, 2]):
          full = (P, Q + 1)
          return np.fft.fft(x, n=4), np.fft.irfft2(np.fft.rfft2(A, full) * np.fft.rfft2(K, full), full))");
  const Outcome outcome = call(
      compiled(program, schedule, machine), program,
      {{"x", {1, 2}}, {"A", {{1, 2}, {3, 4}}}, {"K", array(ir::Type::Float64, {1, 2}, {1, 1})}});
  CHECK(difference(outcome.results[0], array(ir::Type::Complex128, {4}, {3, {1, -2}, -1, {1, 2}}))
            .empty());
  CHECK(
      difference(outcome.results[1], array(ir::Type::Float64, {2, 3}, {1, 3, 2, 3, 7, 4})).empty());
}

TEST_CASE("a kernel is compiled again for each length of its transforms", "[gpu]") {
  const ir::Program program = parse(R"(
      def f(X: complex64[B, N], H: complex64[N], Y: complex64[B, N]):
          Y[:] = np.fft.ifft(np.fft.fft(X) * H))");
  check_compiled(program, "Auto()",
                 {{{"B", 5}, {"N", 12}}, {{"B", 2}, {"N", 64}}, {{"B", 19}, {"N", 12}}},
                 GENERATE(from_range(cpu_and_gpus())));
}

TEST_CASE("a map around a transform and other work is one kernel", "[gpu]") {
  const ir::Machine machine = GENERATE(from_range(gpu_machines()));
  const ir::Program program = parse(R"(
      def f(A: float64[B, 32], peak: float64[B]):
          for b in map[0:B]:
              peak[b] = np.max(abs(np.fft.rfft(A[b])) ** 2))");
  const std::string steps = to_string(schedule(program, options("Auto()", machine)).schedule);
  CHECK_THAT(steps, says("Parallelize(b, on=block)"));
  check_compiled(program, "Auto()", {{{"B", 3}}}, machine);
}

TEST_CASE("threads share the kernels for lengths that a parameter gives") {
  const ir::Program program = parse(R"(
      def f(x: float64[1], n: int32):
          return np.sum(np.fft.fft(x, n)).real)");
  const driver::Kernel kernel = compiled(program);
  CHECK_THROWS_WITH(call(kernel, program, {{"x", {1}}, {"n", 0}}),
                    says("the length of a transform, int64(n), must be at least 1"));
  std::vector<Numbers> sums(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(sums.size());
    for (Numbers& own : sums) {
      threads.emplace_back([&] {
        for (const double n : {2, 4, 2}) {
          own.push_back(call(kernel, program, {{"x", {3}}, {"n", n}}).result().at(0));
        }
      });
    }
  }
  CHECK(sums == std::vector(sums.size(), Numbers{6, 12, 6}));
}

TEST_CASE("stand-alone code asks for the lengths of its transforms") {
  CHECK_THROWS_WITH(source_of(parse("def f(X: float64[B, N]): return np.fft.rfft(X, 2 * N)")),
                    says("must be fixed when compiling, but is 2 * N; give -D N=..."));
  CHECK_THROWS_WITH(source_of(parse("def f(X: float64[4], n: int64): return np.fft.rfft(X, n)")),
                    says("make the parameter n a size"));
}

TEST_CASE("the JIT is asked to keep the order of butterflies, and of no register tile") {
  const ir::Machine machine = driver::machine_for(driver::Target::Cpu, "x86-64-v3");
  const auto keeps_order = [&](const std::string& body) {
    const ir::Program program = parse("def f(X: complex128[64, 64]): return " + body);
    const ir::Program scheduled = driver::schedule(program, options("Auto()", machine)).program;
    return codegen::generate_hosted_cpp(scheduled, {machine})
        .starts_with("#pragma weir keep_order");
  };
  CHECK(keeps_order("np.fft.fft(X)"));
  CHECK_FALSE(keeps_order("X @ X"));
}

TEST_CASE("a transform past the longest is refused") {
  CHECK_THROWS_WITH(source_of(parse("def f(X: float64[4]): return np.fft.rfft(X, 2**30 + 1)[0]")),
                    says("the longest transform has 1073741824 points"));
}

TEST_CASE("a check allows for a transform's rounding, and no more") {
  constexpr std::int64_t n = 4096;
  const ir::Program program = parse("def f(X: complex64[4096]): return np.fft.fft(X)");
  ComplexNumbers tone;
  for (std::int64_t j = 0; j < n; ++j) {
    tone.push_back(std::polar(100.0, 2 * std::numbers::pi * static_cast<double>(5 * j) / n));
  }
  const driver::Arguments arguments{array(ir::Type::Complex64, {n}, tone)};
  std::vector<driver::Output> outputs = outputs_of(compiled(program), arguments);
  CHECK_NOTHROW(check_outputs(program, arguments, outputs));
  outputs[0].array.set(6, ir::Scalar::of_real(2));
  CHECK_THROWS_WITH(check_outputs(program, arguments, outputs), says("return[6] is"));
}

} // namespace weir::test
