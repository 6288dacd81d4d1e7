// Tensor cores make the float64 products that fit them, and no others.
#include "tests/codegen/compiled.hpp"

#include <fmt/format.h>

using namespace weir;
using namespace weir::test;

namespace {

/// The sum has whole tiles and a partial one.
const Sizes uneven{{"N", 29}, {"M", 61}, {"K", 21}};

ir::Program product(std::string_view left, std::string_view right, std::string_view result,
                    std::string_view update) {
  return parse(fmt::format("def product(A: {}[N, K], B: {}[K, M], C: {}[N, M]):\n"
                           "    for i, j, k in map[0:N, 0:M, 0:K]:\n"
                           "        {}\n",
                           left, right, result, update),
               {.sizes = uneven});
}

ir::Machine hopper() {
  return driver::machine_for(driver::Target::CudaSimulator, "sm_90");
}

bool uses_tensor_cores(const ir::Program& program, const ir::Machine& machine = hopper(),
                       std::string_view schedule = "Auto()") {
  return source_of(program, schedule, machine).find("mma.sync") != std::string::npos;
}

constexpr std::string_view plain = "C[i, j] += A[i, k] * B[k, j]";

} // namespace

TEST_CASE("sums of products in double precision run on tensor cores", "[gpu]") {
  const ir::Program program = GENERATE(
      product("float64", "float64", "float64", plain),
      product("float64", "float64", "float64", "C[i, j] -= B[k, j] * A[i, k]"),
      product("float32", "int16", "float64", "C[i, j] += float64(A[i, k]) * float64(B[k, j])"),
      product("complex128", "complex128", "complex128", "C[i, j] += np.conj(A[i, k]) * B[k, j]"),
      product("float64", "complex128", "complex128", plain),
      product("float64", "float64", "complex128",
              "C[i, j] += complex128(A[i, k]) * complex128(B[k, j])"),
      product("complex128", "complex128", "float64",
              "C[i, j] += A[i, k].real * B[k, j].real - B[k, j].imag * A[i, k].imag"));
  INFO(program.source->text);
  CHECK(uses_tensor_cores(program));
  for (const ir::Machine& machine : gpu_machines()) {
    check_compiled(program, "Auto()", {{}}, machine);
  }
}

TEST_CASE("other contractions, and other GPUs, do without tensor cores") {
  CHECK(!uses_tensor_cores(product("float32", "float32", "float32", plain)));
  CHECK(!uses_tensor_cores(product("int64", "int64", "int64", plain)));
  for (const std::string_view update :
       {"C[i, j] += A[i, k] + B[k, j]", "C[i, j] = max(C[i, j], A[i, k] * B[k, j])",
        "C[i, j] += A[i, k] * (B[k, j] + i)"}) {
    CHECK(!uses_tensor_cores(product("float64", "float64", "float64", update)));
  }
  CHECK(!uses_tensor_cores(product("float64", "float64", "float64", plain),
                           driver::machine_for(driver::Target::CudaSimulator, "sm_75")));
}

TEST_CASE("a schedule gets tensor cores if its warps are grids of 8 by 4", "[gpu]") {
  const auto [rows, columns] = GENERATE(std::pair(8, 4), std::pair(16, 4), std::pair(4, 8));
  const std::string schedule = fmt::format(R"(
      MapTiling(i=32, j=16, k=4)
      MapInterchange(i_tile, j_tile, k_tile, k, i, j)
      Parallelize(i_tile, j_tile, on=block)
      LocalStorage(C, at=j_tile, order=(i, j), storage=register)
      Parallelize(i, j, on=thread, threads=({0}, {1}))
      Parallelize(C_init_0, C_init_1, on=thread, threads=({0}, {1}))
      Parallelize(C_out_0, C_out_1, on=thread, threads=({0}, {1}))
      Unroll(k))",
                                           rows, columns);
  const ir::Program program = parse(R"(
      def product(A: float64[32, K], B: float64[K, 48], C: float64[32, 48]):
          for i, j, k in map[0:32, 0:48, 0:K]:
              C[i, j] += A[i, k] * B[k, j])");
  CHECK(uses_tensor_cores(program, hopper(), schedule) == (columns == 4));
  for (const ir::Machine& machine : gpu_machines()) {
    check_compiled(program, schedule, {{{"K", 3}}, {{"K", 14}}}, machine);
  }
}
