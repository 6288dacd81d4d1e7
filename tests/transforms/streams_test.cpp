// What steps may do around streams and atomic operations.
#include "tests/transforms/checks.hpp"

namespace weir::test {
namespace {

TEST_CASE("loop steps serve the loops that push and consume") {
  const ir::Program program = parse(R"(
      def f(A: int32[N], sums: int64[2]):
          s = weir.stream(int32)
          for i in range(N):
              s.push(A[i])
          for j in map[0:N]:
              s.push(j)
          for v in weir.consume(s):
              sums[0] += v
              if v > 1:
                  s.push(v - 2)
              sums[1] += 1)");
  check_schedule(program, "LoopToMap(i)\nMapFusion(i, j)\nMapTiling(i=3)\nVectorize(i)");
  check_schedule(program, "MapTiling(v=4)\nLocalStorage(sums, at=v_tile)\nParallelize(v_tile)");
  check_schedule(program, "MapFission(v)\nUnroll(v, by=2)");
  check_refusals(program,
                 {{"Shrink(s)", "s is a stream"}, {"LocalStorage(s, at=j)", "s is a stream"}});
}

TEST_CASE("no step reorders a drain, or takes a private stream apart") {
  const ir::Program program = parse(R"(
      def f(A: int32[N, M], B: int32[N, M], counts: int64[N]):
          s = weir.stream(int32)
          for t in range(N):
              s.push(A[t, 0])
              counts[t] = s.drain(B[t])
          for i in map[0:N]:
              own = weir.stream(int32)
              own.push(A[i])
              own.drain(B[i]))");
  check_refusals(program, {{"LoopToMap(t)", "carries a dependence"},
                           {"MapFission(t)", "is refused"},
                           {"MapFission(i)", "own"}});
}

TEST_CASE("no step reorders an atomic operation, or reads its array again") {
  const ir::Program program = parse(R"(
      def f(A: int32[N], B: int32[N], C: int32[N], next: int32[2]):
          for t in range(N):
              B[t] = weir.atomic_add(next[0], 1)
          for i in map[0:N]:
              seen = next[1]
              B[i] = seen
              C[i] = seen
              weir.atomic_min(next[1], A[i]))");
  check_refusals(program, {{"LoopToMap(t)", "carries a dependence"},
                           {"Inline(seen)", "another iteration may change next atomically"},
                           {"LocalStorage(next, at=i)", "takes part in an atomic operation"}});
  CHECK(loop_named(scheduled(program, "Parallelize(i)"), "i").schedule.placement ==
        ir::Placement::Parallel);
}

} // namespace
} // namespace weir::test
