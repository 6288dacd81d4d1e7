#include "ir/format/dataflow.hpp"
#include "tests/support/kernel.hpp"

#include <fmt/format.h>

namespace weir::test {
namespace {

ir::Program matmul() {
  return parse(R"(
      def matmul(A: float32[N, K], B: float32[K, M], C: float32[N, M]):
          for i, j, k in map[0:N, 0:M, 0:K]:
              C[i, j] += A[i, k] * B[k, j])");
}

/// One line for each edge of the program's first state.
std::string edges_of(const ir::Program& program) {
  const ir::Dataflow graph = dataflow(ir::Context(program), program.body.nodes);
  const auto port = [&](const ir::Dataflow::Port& end) {
    return fmt::format("({}){}", graph.vertices[end.vertex].label, end.connector);
  };
  std::string text;
  for (const auto& [source, target, memlet] : graph.edges) {
    text += fmt::format("{} -> {}", port(source), port(target));
    text += memlet ? fmt::format(": {}[{}] x {}{}\n", memlet->container, memlet->subset,
                                 to_string(memlet->volume), memlet->wcr ? " WCR" : "")
                   : "\n";
  }
  return text;
}

std::string operations_of(std::string_view body) {
  const ir::Program program = parse(fmt::format("def f(A: float64[8, 8], P: int64[8]):\n{}", body));
  return to_string(operation_count(program.body.nodes.back()));
}

} // namespace

TEST_CASE("the listing shows states, maps, schedules and locals") {
  CHECK(to_string(scheduled(matmul(), "Parallelize(i)\nUnroll(k, by=2)")) == dedent(R"(
      def matmul(A: float32[N, K], B: float32[K, M], C: float32[N, M]):
          # sizes: N, K, M
          # state 0
          for i, j, k in map[0:N, 0:M, 0:K]:  # i: parallel, j: sequential, k: sequential unrolled(2)
              C[i, j] += A[i, k] * B[k, j])"));
  CHECK_THAT(to_string(scheduled(matmul(), "MapTiling(j=4)\nLocalStorage(B, at=j_tile)")),
             says("B_local: float32[K, 4]"));
}

TEST_CASE("inspection adds each scope's footprint, bytes and operations") {
  CHECK_THAT(inspect_text(parse(R"(
      def f(A: float64[10], B: float32[8], S: float32[1]):
          for i in map[1:9]:
              B[i - 1] = A[i - 1] + A[i + 1]
              S[0] += 1)")),
             says(R"(
        # reads A[0:10]
        # writes B[0:8]
        # updates S[0]
        # footprint: 116 bytes; operations: 16
)"));
}

TEST_CASE("a count is exact, a bound, or unknown") {
  CHECK(operations_of(" for i, j in map[0:8, 0:8:2]:\n  A[i, j] = A[i, j] * 2 + 1") == "64");
  CHECK(operations_of(" for i in map[0:8]:\n  for j in map[0:i]:\n   A[i, j] = -A[i, j]") ==
        "at most 56");
  CHECK(operations_of(" for i in map[0:8]:\n  if P[i] > 0:\n   A[i, 0] = -A[i, 1]") == "at most 8");
  CHECK(operations_of(" while A[0, 0] < 1:\n  A[0, 0] = A[0, 0] * 2") == "unknown");
}

TEST_CASE("a state's dataflow runs through its maps' entries and exits") {
  CHECK(edges_of(parse(R"(
      def f(A: float64[4], B: float64[4], S: float64[1]):
          for i in map[0:4]:
              B[i] = A[i] * A[i]
          for j in map[1:4]:
              S[0] += B[j])")) == dedent(R"(
      (A) -> (i=0:4)IN_A: A[0:4] x 4
      (i=0:4)OUT_A -> (__out0 = __in0 * __in0)__in0: A[i] x 1
      (__out0 = __in0 * __in0)__out0 -> (i=0:4)IN_B: B[i] x 1
      (i=0:4)OUT_B -> (B): B[0:4] x 4
      (B) -> (j=1:4)IN_B: B[1:4] x 3
      (j=1:4)OUT_B -> (__out0 = __in0)__in0: B[j] x 1
      (__out0 = __in0)__out0 -> (j=1:4)IN_S: S[0] x 1 WCR
      (j=1:4)OUT_S -> (S): S[0] x 3 WCR)"));
}

} // namespace weir::test
