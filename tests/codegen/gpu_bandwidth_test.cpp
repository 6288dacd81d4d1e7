// Kernels that are bound by memory keep many bytes in flight, and are right at any alignment.
#include "tests/codegen/compiled.hpp"

using namespace weir;
using namespace weir::test;

namespace {

ir::Program kernel(std::string_view statement) {
  return parse("def f(A: float32[N, M], B: float32[N, M], R: float32[N], C: float32[M]):\n    " +
               std::string(statement));
}

/// Rows that are all aligned, rows that seldom are, and rows shorter than a vector.
const std::vector<Sizes> shapes{
    {{"N", 16}, {"M", 1028}}, {{"N", 69}, {"M", 523}}, {{"N", 9}, {"M", 3}}};

} // namespace

TEST_CASE("work along rows loads sixteen bytes at a time", "[gpu]") {
  const ir::Program program =
      kernel(GENERATE("B[:] = 2 * A + 1", "B[:] = A - C", "R[0] = np.max(A)",
                      "R[:] = np.sum(A * C, axis=1)", "C[:] = np.sum(A, axis=0)"));
  const ir::Machine machine = gpu_machines().front();
  CHECK_THAT(source_of(program, "Auto()", machine), says("load_wide(A_part, A, "));
  check_compiled(program, "Auto()", shapes, machine);
}

TEST_CASE("a thread that cannot load whole vectors takes several elements", "[gpu]") {
  const ir::Program program =
      kernel(GENERATE("C[1:] = A[0, 1:] - A[0, :-1]", "B[:, 1:] = A[:, :-1]",
                      "B[1:-1, 1:-1] = A[:-2, 1:-1] + A[2:, 1:-1] + A[1:-1, 2:]"));
  const ir::Machine machine = gpu_machines().back();
  const auto chosen = driver::schedule(program, options("Auto()", machine)).schedule;
  CHECK_THAT(transforms::to_string(chosen), says("Unroll("));
  CHECK_THAT(source_of(program, "Auto()", machine), !says("load_wide"));
  check_compiled(program, "Auto()", shapes, machine);
}
