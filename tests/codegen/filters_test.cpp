// Sequential filters, which lowering runs in vectors.
#include "ir/format/json.hpp"
#include "ir/traverse.hpp"
#include "tests/codegen/compiled.hpp"

#include <numeric>

using namespace weir;
using namespace weir::test;

namespace {

const std::vector<Sizes> lengths{{{"N", 0}}, {{"N", 31}}, {{"N", 2048}}, {{"N", 4133}}};

/// A loop over `i` with this body, which has `k` to count with.
ir::Program filter(std::string_view body) {
  return parse(fmt::format(R"(
      def f(A: float32[N], B: int8[N], Z: complex64[N], out: float32[2 * N + 1], at: int64[N, 2]):
          k = 0
          for i in range(N):{}
          return k)",
                           body));
}

bool runs_in_vectors(const ir::Program& program) {
  return source_of(program).find("+= compress_") != std::string::npos;
}

} // namespace

TEST_CASE("a filter that appends keeps its order, in vectors of every width") {
  const ir::Program program = filter(R"(
              x = A[i] + 1
              if x <= B[i]:
                  continue
              out[2 * k + 1] = x
              at[k, 1] = i
              k += 1)");
  CHECK(runs_in_vectors(program));
  for (const int bytes : {16, 32, 64}) {
    check_compiled(program, "Auto()", lengths, eager_machine(bytes));
  }
}

TEST_CASE("a filter that does more than append runs its branch in order") {
  const ir::Program program = filter(GENERATE(R"(
              if A[i] > 0:
                  A[i] = out[k]
                  k += 1)",
                                              R"(
              if B[i] > 0:
                  k += 1
                  out[k] = out[k - 1] + A[i]
                  Z[k - 1] = Z[i])",
                                              R"(
              if A[i] > 0:
                  out[k % 7] = A[i]
                  k += 1)"));
  CHECK(runs_in_vectors(program));
  check_compiled(program, "Auto()", lengths);
}

TEST_CASE("a loop whose test depends on what it has kept is left alone") {
  const ir::Program program = filter(GENERATE(R"(
              if A[i] > out[k]:
                  out[k + 1] = A[i]
                  k += 1)",
                                              R"(
              if A[i] > 0:
                  A[min(i + 1, N - 1)] = 0
                  k += 1)"));
  CHECK_FALSE(runs_in_vectors(program));
  check_compiled(program, "Auto()", lengths);
}

TEST_CASE("a filter's counter may start from the end, and an overflow is reported") {
  const ir::Program program = parse(R"(
      def f(A: float32[N], limit: float32, k: int64, out: float32[M]):
          for i in range(N):
              if A[i] >= limit:
                  out[k] = A[i]
                  k += 1)");
  const driver::Kernel kernel = compiled(program);
  Numbers values(3000);
  std::iota(values.begin(), values.end(), 0);
  const auto keep = [&](double limit, double first, std::int64_t room) {
    return call(kernel, program,
                {{"A", array(ir::Type::Float32, {3000}, {values.begin(), values.end()})},
                 {"limit", limit},
                 {"k", first},
                 {"out", array(ir::Type::Float32, {room}, ComplexNumbers(room, -1))}})["out"];
  };
  CHECK(keep(0, 0, 3000) == values);
  CHECK(keep(3000, 0, 0).empty());
  CHECK(keep(2998, 1, 4) == Numbers{-1, 2998, 2999, -1});
  CHECK(keep(2997, -1, 4) == Numbers{2998, 2999, -1, 2997});
  CHECK_THROWS_WITH(keep(0, 0, 2999),
                    says("kernel.py:4") && says("got 2999, but the size is 2999"));
}

TEST_CASE("a filter keeps an index that only looks as if it counted from the end") {
  std::string json = ir::to_json(parse(R"(
      def f(A: float64[N], out: float64[N], flag: int64):
          k = 0
          for i in range(N):
              if A[i] > 0:
                  out[k] = A[i]
                  k += 1)"));
  const std::string_view wraps = "if k < 0";
  json.replace(json.find(wraps), wraps.size(), "if 0 < flag");
  const ir::Program program = ir::from_json({"kernel.json", json});
  const driver::Kernel kernel = compiled(program);
  const auto keep = [&](double flag) {
    const ir::Array ones = array(ir::Type::Float64, {100}, ComplexNumbers(100, 1));
    return call(kernel, program, {{"A", ones}, {"flag", flag}})["out"];
  };
  CHECK(keep(0) == Numbers(100, 1));
  CHECK_THROWS_WITH(keep(1), says("index out of range for axis 0 of out"));
}

TEST_CASE("a selection goes straight to the array that it is copied to", "[gpu]") {
  const ir::Program program = parse(R"(
      def f(A: float32[N], out: float32[M]):
          B = A[A > 0]
          out[:len(B)] = B)");
  CHECK_FALSE(ir::declares(scheduled(program, "RemoveCopy(B)"), "B"));
  const ir::Machine machine = GENERATE(from_range(cpu_and_gpus()));
  check_compiled(program, "Auto()", {{{"N", 4133}, {"M", 4133}}}, machine);
  CHECK_THROWS_WITH(
      call(compiled(program, "Auto()", machine), program, {{"A", {1, 0, 2}}, {"out", {0.0}}}),
      says("kernel.py:3") && says("does not fit"));
}
