#include "tests/codegen/compiled.hpp"

using namespace weir;
using namespace weir::test;

TEST_CASE("rows that data orders are prefetched, and a hint reads nothing out of range") {
  const ir::Program program = parse(R"(
      def f(order: int32[N], starts: int32[V + 1], values: int32[E], sums: int64[N]):
          for i in map[0:N]:
              u = order[i]
              if u < V:
                  for e in range(starts[u], starts[u + 1]):
                      sums[i] = 2 * sums[i] + values[e])");
  CHECK_THAT(source_of(program),
             says("__builtin_prefetch(&starts[") && says("__builtin_prefetch(&values["));

  ComplexNumbers order(40, 1 << 30);
  order[20] = 1;
  order[39] = -3;
  Numbers expected(order.size());
  expected[20] = 13;
  expected[39] = 3;
  const Outcome outcome = call(compiled(program), program,
                               {{"order", array(ir::Type::Int32, {40}, order)},
                                {"starts", {0, 1, 3}},
                                {"values", {3, 4, 5}}});
  CHECK(outcome["sums"] == expected);
}

TEST_CASE("rows in their own order need no hints") {
  CHECK_THAT(source_of(parse(R"(
      def f(starts: int32[N + 1], values: int32[E], sums: int64[N]):
          for i in map[0:N]:
              for e in range(starts[i], starts[i + 1]):
                  sums[i] = 2 * sums[i] + values[e])")),
             !says("_ahead"));
}
