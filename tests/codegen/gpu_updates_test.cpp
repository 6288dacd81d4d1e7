// Write-conflict resolution on a GPU: in registers, by shuffles, through a block, and by atomics.
#include "tests/codegen/gpu_kit.hpp"

#include <fmt/format.h>

#include <cmath>

namespace weir::test {
namespace {

TEST_CASE("a sum takes shuffles, one barrier and one atomic for each block", "[gpu]") {
  const std::string_view source = R"(
      def f(A: float64[N], S: float64[1]):
          for i in map[0:N]:
              S[0] += A[i])";
  for (const ir::Machine& machine : gpu_machines()) {
    const std::string kernels = GpuText(source, "", machine).kernels;
    CHECK(1 << occurrences("exchange_f64(", kernels) == machine.gpu.value_or(ir::Gpu{}).warp);
    CHECK(occurrences("__syncthreads", kernels) == 1);
    CHECK(occurrences("atomic_add_f64(", kernels) == 1);
  }
  check_on_gpus(source, with_lengths({0, 1, 31, 65, 257}));
  check_on_gpus(source, with_lengths({530'001}), {""}); // more tiles than blocks
}

TEST_CASE("updates that never meet need no atomic", "[gpu]") {
  const GpuText text(R"(
      def f(A: float64[N, M], S: float64[N]):
          for i, j in map[0:N, 0:M]:
              S[i] += A[i, j])");
  CHECK_THAT(text.kernels, !says("atomic") && !says("exchange"));
}

TEST_CASE("every operation of every type is atomic, and reduces", "[gpu]") {
  const std::string type =
      GENERATE("bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64",
               "float32", "float64", "complex64", "complex128");
  const bool is_complex = type.starts_with("complex");
  std::vector<std::string> updates{"{0} += A[i]", is_complex ? "{0} *= 1j if i % 5 else -1"
                                                  : type == "bool"
                                                      ? "{0} *= i != 77"
                                                      : "{0} *= T(1 + 2 * (i % 97 == 0))"};
  if (!is_complex) {
    updates.insert(updates.end(), {"{0} = min({0}, A[i] * A[-i])", "{0} = max({0}, A[i] * A[-i])"});
  }
  if (!is_complex && !type.starts_with("float")) {
    updates.insert(updates.end(),
                   {"{0} &= T(0 if i == 200 else -1)", "{0} |= T(i * 3)", "{0} ^= A[i]"});
  }
  // Element 0 of each array is reduced into, and its neighbours are scattered into.
  std::string parameters;
  std::string body;
  for (std::size_t i = 0; i < updates.size(); ++i) {
    parameters += fmt::format(", S{0}: T[1], H{0}: T[3]", i);
    for (const std::string& place : {fmt::format("S{}[0]", i), fmt::format("H{}[i % 3]", i)}) {
      body += fmt::format("    {}\n", fmt::format(fmt::runtime(updates[i]), place));
    }
  }
  check_on_gpus(
      fmt::format("T = {}\ndef f(A: T[N]{}):\n  for i in map[0:N]:\n{}", type, parameters, body),
      with_lengths({1, 601}), {""});
}

TEST_CASE("a minimum or maximum keeps a NaN from any thread", "[gpu]") {
  const std::string type = GENERATE("float32", "float64");
  const ir::Program program = parse(fmt::format(R"(
      def f(H: {0}[2], L: {0}[2], at: int64):
          A = np.arange(700).astype({0})
          A[at] = np.nan
          for i in map[0:700]:
              H[i % 2] = max(H[i % 2], A[i])
              L[i % 2] = min(L[i % 2], -A[i])
          return np.max(A), np.min(A))",
                                                type));
  for (const ir::Machine& machine : gpu_machines()) {
    const driver::Kernel kernel = compiled(program, "Auto()", machine);
    for (const double at : {0, 62, 258, 698}) {
      const Outcome outcome = call(kernel, program, {{"at", at}});
      for (const double poisoned :
           {outcome.result(0)[0], outcome.result(1)[0], outcome["H"][0], outcome["L"][0]}) {
        CHECK(std::isnan(poisoned));
      }
      CHECK(outcome["H"][1] == 699);
      CHECK(outcome["L"][1] == -699);
    }
  }
}

TEST_CASE("an atomic sum keeps subnormal numbers", "[gpu]") {
  const ir::Program program = parse(R"(
      def f(H: float32[2], x: float32):
          for i in map[0:64]:
              H[i % 2] += x)");
  for (const ir::Machine& machine : gpu_machines()) {
    CHECK(call(compiled(program, "", machine), program, {{"x", 0x1p-140}})["H"] ==
          Numbers{0x1p-135, 0x1p-135});
  }
}

TEST_CASE("a user's own reduction needs no identity on a GPU", "[gpu]") {
  check_on_gpus(R"(
      def f(A: int64[2, N], Z: complex64[2, N], S: int64[2], P: complex64[2]):
          weir.reduce(lambda a, b: a * b + a + b, 2 * A, S, axis=1, identity=3)
          weir.reduce(lambda a, b: a + b + 1j, Z, P, axis=1, identity=2))",
                with_lengths({0, 1, 70, 300}));
}

TEST_CASE("threads that share a target combine in runs of any length", "[gpu]") {
  const std::string_view rows = R"(
      def f(A: int32[N, M], R: int32[N], C: int32[M]):
          for i, j in map[0:N, 0:M]:
              R[i] += A[i, j]
              C[j] = max(C[j], A[i, j]))";
  std::vector<std::string> schedules;
  for (const char* threads : {"(5, 3)", "(3, 8)", "(2, 48)", "(3, 96)", "(2, 128)"}) {
    schedules.push_back(fmt::format("Parallelize(i, j, on=thread, threads={})", threads));
  }
  check_on_gpus(rows, {{{"N", 7}, {"M", 131}}, {{"N", 1}, {"M", 2}}}, schedules);
  check_on_gpus(R"(
      def f(A: float64[300], S: float64[3], T: float64[4]):
          for i in map[0:300]:
              S[i // 128] += A[i]
              T[i // 96] += A[i])",
                {{}}, {"Parallelize(i, on=thread)"});
}

TEST_CASE("a block's merged update does not race with its other updates", "[gpu]") {
  check_on_gpus(R"(
      def f(A: float64[32], S: float64[32]):
          for b in map[0:1]:
              for i in map[0:32]:
                  S[5] += A[i]
              for j in map[0:32]:
                  S[j] += A[j])",
                {{}}, {"Parallelize(b, on=block)"});
}

TEST_CASE("a target that no update reaches may lie outside its array", "[gpu]") {
  check_on_gpus(R"(
      def f(S: float64[N], Z: complex128[N]):
          for i in map[0:100]:
              if N > 2:
                  S[2] += i
                  Z[2] *= 1j)",
                with_lengths({0, 3}));
}

TEST_CASE("a block's threads update its shared memory atomically", "[gpu]") {
  check_on_gpus(R"(
      def f(P: int8[N], H: int16[7], Z: complex64[7]):
          for i in map[0:N]:
              H[P[i] % 7] += 1
              Z[P[i] % 7] *= 1j)",
                with_lengths({0, 700}), {R"(
      MapTiling(i=300)
      Parallelize(i_tile, on=block)
      LocalStorage(H, at=i_tile, storage=shared)
      LocalStorage(Z, at=i_tile, storage=shared))"});
}

} // namespace
} // namespace weir::test
