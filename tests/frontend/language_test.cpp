// What Weir adds to Python, and the graphs that steps rely on. tests/numpy checks the rest.
#include "ir/traverse.hpp"
#include "tests/support/kernel.hpp"

namespace weir::test {
namespace {

using Strings = std::vector<std::string>;

std::size_t count_nodes(const ir::Program& program, bool (*wanted)(const ir::Node&)) {
  std::size_t count = 0;
  ir::for_each(program.body, [&](const ir::Node& node) { count += wanted(node) ? 1 : 0; });
  return count;
}

bool is_update(const ir::Node& node) {
  return node.as<ir::Tasklet>() != nullptr && node.as<ir::Tasklet>()->writes.front().wcr;
}

TEST_CASE("names are predictable, and a user's win") {
  const auto program = parse(R"(
      def f(A: float64[N, M], C: float64[N, M], Y: float64[N]):
          for i in map[0:N]:
              C[i, 0] = 1
          T = A + 1
          for i in range(N):
              for T_0 in range(2):
                  Y[i] = T_0
          C[:] = T * T
          Y[:] = np.sum(C * A, axis=1))");
  CHECK(ir::declared_names(program.body) ==
        Strings{"T", "i", "T_0_2", "T_1", "i_2", "T_0", "C_0", "C_1", "Y_init_0", "Y_0", "Y_1"});
}

TEST_CASE("names that clash elsewhere are all distinct") {
  const auto program = parse(R"(
      def main(double: float64, new: float64[I], new_: float64[I]):
          y0, threadIdx, ω, result = new[0], new_[0], double, new[1]
          return y0 + 10 * threadIdx + 100 * ω + 1000 * result)");
  CHECK(run(program, {{"double", 3}, {"new", {1, 4}}, {"new_", {2, 0}}}).result() == Numbers{4321});
}

TEST_CASE("a range of a map may use the indices before it") {
  const auto program = parse(R"(
      def f(P: int64[N + 1], rows: int64[N]):
          pairs = 0
          for t in range(2):
              for i, j in map[0:N, 0:i]:
                  pairs += 1
          for i, j in map[0:N, P[i]:P[i + 1]]:
              rows[i] += j
          i = 1
          for i, j in map[0:N, 0:i]:
              pairs += 100
          return pairs)");
  const Outcome outcome = run(program, {{"P", {0, 2, 2, 5, 6}}});
  CHECK(outcome["rows"] == Numbers{1, 0, 9, 5});
  CHECK(outcome.result() == Numbers{412});
}

TEST_CASE("an update of a swapped array, or of a part of a number, is a WCR") {
  const auto swapped = parse(R"(
      def f(u: float64[N], v: float64[N], P: int64[N]):
          for t in range(2):
              for i in map[0:N]:
                  v[P[i]] += u[i]
              u, v = v, u)");
  CHECK(count_nodes(swapped, is_update) == 2);
  const auto parts = parse(R"(
      def f(A: float64[N], P: int64[N]):
          Z = np.ones(2, complex64)
          for i in map[0:N]:
              Z.real[P[i]] += A[i]
              Z.imag[0] -= A[i]
          return Z.real, Z.imag)");
  CHECK(count_nodes(parts, is_update) == 2);
  const Outcome outcome = run(parts, {{"A", {1, 2, 4}}, {"P", {1, 0, 1}}});
  CHECK(outcome.result(0) == Numbers{3, 6});
  CHECK(outcome.result(1) == Numbers{-7, 0});
}

TEST_CASE("only the maps that share a converting update run in order") {
  const auto program = parse(R"(
      def f(A: float64[N], P: int64[N], H: int64[2, 2]):
          for i, j in map[0:N, 0:2]:
              H[P[i], j] += A[i] + j)");
  CHECK_FALSE(program.body.nodes.back().as<ir::Loop>()->is_map);
  CHECK(program.body.nodes.back().as<ir::Loop>()->body.nodes.back().as<ir::Loop>()->is_map);
  CHECK(run(program, {{"A", {1.5, 2.5, 4.5}}, {"P", {1, 0, 1}}})["H"] == Numbers{2, 3, 5, 7});
}

TEST_CASE("a slice assignment takes a temporary only where the two sides overlap") {
  CHECK(parse("def f(A: float64[N]):\n  A[1:-1] = A[1:-1] * 2").body.locals.empty());
  const auto shifted = parse("def f(A: float64[N]):\n  A[1:] = A[:-1] * 2");
  CHECK(shifted.body.locals.size() == 1);
  CHECK(run(shifted, {{"A", {1, 2, 3}}})["A"] == Numbers{1, 2, 4});
  CHECK(run(shifted, {{"N", 0}})["A"].empty());
}

TEST_CASE("a fresh result is computed in place, and any other is copied") {
  CHECK(parse("def f(A: float64[N]):\n  T = A + 1\n  return T, A * 2").body.locals.empty());
  const auto program = parse("def f(A: float64[N]):\n  T = A + 1\n  return A, T, T, T[1:], len(A)");
  const Outcome outcome = run(program, {{"A", {1, 2}}});
  CHECK(outcome.result(0) == Numbers{1, 2});
  CHECK(outcome.result(2) == Numbers{2, 3});
  CHECK(outcome.result(3) == Numbers{3});
  CHECK(outcome.result(4) == Numbers{2});
}

TEST_CASE("guards become branches, and variables stay inside their iteration") {
  const auto program = parse(R"(
      def clamp(v):
          if v < 0:
              return 0
          return v
      def f(A: float64[N], B: float64[N]):
          t = A[0]
          for i in range(N):
              t = A[i]
              if t > 5:
                  continue
              B[i] = clamp(t))");
  CHECK(count_nodes(program, [](const ir::Node& n) { return n.as<ir::Region>() != nullptr; }) == 0);
  CHECK(run(scheduled(program, "LoopToMap(i)"), {{"A", {-1, 2, 7}}})["B"] == Numbers{0, 2, 0});
}

TEST_CASE("each form of update in a map is a reduction") {
  const auto program = parse(R"(
      def f(A: int64[N], H: float32[N + 1], out: int64[8]):
          s, p = 0, 1
          for i in map[0:N]:
              s, p = s + A[i] + 1, A[i] * p
              H[i] += A[i]
              H[i + 1] += 1
              out[0] -= A[i]
              out[1] |= A[i]
              out[2] ^= A[i]
              out[3] = max(out[3], A[i])
              out[4] = min(-A[i], out[4])
              out[5 + A[i] % 2] += 1
              out[7] += 0
          return s, p)");
  CHECK(count_nodes(program, is_update) == 11);
  const Outcome outcome = run(program, {{"A", {3, 5, 6}}}, ir::MapOrder::Backward);
  CHECK(outcome["H"] == Numbers{3, 6, 7, 1});
  CHECK(outcome["out"] == Numbers{-14, 7, 0, 6, -6, 1, 2, 0});
  CHECK(outcome.result(0) == Numbers{17});
  CHECK(outcome.result(1) == Numbers{90});
}

TEST_CASE("an update along an axis of one element is a reduction too") {
  const auto program = parse(R"(
      def f(A: int64[3, 2], row: float32[1, 2], rows: int64[4, 2]):
          for i in map[0:3]:
              row[:] += A[i]
              rows[1::3] -= A[i]
              rows[2:3, ::2] = np.maximum(rows[2:3, ::2], A[i, 1]))");
  CHECK(count_nodes(program, is_update) == 3);
  const Outcome outcome = run(program, {{"A", {{1, 2}, {3, 9}, {5, 6}}}}, ir::MapOrder::Backward);
  CHECK(outcome["row"] == Numbers{9, 17});
  CHECK(outcome["rows"] == Numbers{0, 0, -9, -17, 9, 0, 0, 0});
}

TEST_CASE("an update that is no reduction rounds as written") {
  const auto program = parse(R"(
      def f(A: float32[N], B: float64[N]):
          for i in map[0:N]:
              A[i] += B[i])");
  CHECK(run(program, {{"A", {1}}, {"B", {0x1p-30 - 1}}})["A"] == Numbers{0x1p-30});
}

TEST_CASE("weir.reduce takes any function") {
  const auto program = parse(R"(
      def larger(a, b):
          if abs(a) > abs(b):
              return a
          return b
      def f(A: int64[N, M], m: int64, rows: int64[N], columns: int64[M], all: int64[3]):
          weir.reduce(lambda a, b: a + b, A, rows, axis=1, identity=100)
          weir.reduce(larger, A, columns, axis=0)
          weir.reduce(lambda a, b: a + b + a * b, A, all[0])
          weir.reduce(lambda a, b: a * b % m, A, all[1:2], identity=1)
          all[2] = weir.reduce(max, A))");
  const Outcome outcome =
      run(program, {{"A", {{1, -5, 3}, {2, 4, -2}}}, {"m", 7}, {"rows", {9, 9}}});
  CHECK(outcome["rows"] == Numbers{99, 104});
  CHECK(outcome["columns"] == Numbers{2, -5, 3});
  CHECK(outcome["all"] == Numbers{479, 2, 4});
  CHECK_THROWS_WITH(run(program, {{"N", 0}, {"M", 2}, {"m", 7}}), says("this reduction is empty"));
}

TEST_CASE("sizes come in order of appearance, and may be fixed") {
  const std::string source = R"(
      import dace as dc
      K = dc.symbol("K")
      UNUSED = dc.symbol("UNUSED")
      Row = dc.float32[M]
      def f(A: np.float64[N, 2 * M + 1], B: Row, C: int8[n], n: int64):
          return np.ones(R ** K).sum())";
  CHECK(parse(source).sizes == Strings{"N", "M", "R", "K"});
  const auto fixed = parse(source, {.sizes = {{"R", 3}, {"K", 5}, {"N", 1}, {"UNUSED", 1}}});
  CHECK(fixed.sizes == Strings{"M"});
  CHECK(run(fixed, {{"M", 0}, {"n", 0}}).result() == Numbers{243});
  CHECK_THROWS_WITH(parse(source, {.sizes = {{"Q", 1}}}), says("f has no size named Q"));
  CHECK_THROWS_WITH(parse(source, {.sizes = {{"N", -1}}}), says("N cannot be negative"));
}

TEST_CASE("a callee has sizes of its own") {
  const auto program = parse(R"(
      N = weir.symbol("N")
      Vector = float64[N]
      def half(v: float64[2 * K], w: Vector):
          return K * 100 + N
      def f(A: Vector):
          return half(A[1:], A[:2]))");
  CHECK(program.sizes == Strings{"N"});
  CHECK(run(program, {{"N", 7}}).result() == Numbers{302});
  CHECK_THROWS_WITH(run(program, {{"N", 6}}),
                    says("axis 0 of the argument 'v' of half must have size 2 * K"));
}

TEST_CASE("parameters take their layouts from annotations and their types from arguments") {
  const ir::SourceFile source{"k.py", dedent(R"(
      def f(P: weir.planar(complex64[N]), S: weir.strided(weir.split(complex64[N])), A, a, b=2):
          return A * a * b)")};
  const auto summaries = frontend::parameters(source);
  CHECK((summaries.at(1).split && !summaries.at(2).annotated && summaries.at(4).has_default));
  const auto program =
      frontend::parse(source, {.arguments = {{"A", {ir::Type::Float32, false, true, {true, false}}},
                                             {"a", {ir::Type::Float64, true}}}});
  REQUIRE(program.parameters.size() == 4);
  CHECK(program.parameters[0].container.layout.complex == ir::ComplexLayout::Planar);
  CHECK(program.parameters[1].container.layout.strided);
  CHECK(program.sizes == Strings{"N", "A_dim1"});
  CHECK(program.results.at(0).type == ir::Type::Float32);
}

TEST_CASE("constant arrays are computed by the setup") {
  const auto program = parse(R"(
      from numpy import *
      def squares(n):
          table = empty(n)
          for i in range(n):
              table[i] = i * i
          return table
      SCALE = 2
      TABLE = squares(N) * SCALE
      SCALE = 10
      def f(A: float64[N]):
          A[:] = TABLE + SCALE
      if __name__ == "__main__":
          N = 64)");
  CHECK(program.constants.size() == 1);
  CHECK(run(program, {{"N", 3}})["A"] == Numbers{10, 12, 18});
}

TEST_CASE("the entry is the marked function, or the one that nothing calls") {
  const std::string two = "def f(): return 1\ndef g(): return 2\n";
  CHECK(parse(two + "@weir.program\ndef h(): return 3").name == "h");
  CHECK(parse(two + "def h(): return f() + g()").name == "h");
  CHECK(parse(two, {.entry = "g"}).name == "g");
  CHECK_THROWS_WITH(parse(two), says("kernel.py has several entries (f, g); name one"));
  CHECK_THROWS_WITH(parse(two, {.entry = "h"}), says("has no function named h; it defines f, g"));
}

TEST_CASE("what goes wrong in comparable systems goes right") {
  const auto [body, expected] = GENERATE(table<std::string, Numbers>({
      {"k = 0\n  for i in range(4):\n    k += i\n    A[i] = k", {0, 1, 3, 6}},
      {"for i in map[3:3]: A[0] += 1\n  for i, j in map[5:2, 5:2]: A[0] += 1", {1, 2, 3, 4}},
      {"for i in map[5:0:-2]: A[0] += i\n  for i in range(5, 0, -2): A[1] += i", {10, 11, 3, 4}},
      {"A[:3] = -7 // 2, -7 % 2, 7 % -2", {-4, 1, -1, 4}},
      {"k = int(A[2]) + 4\n  A[-k // 2] = -k % 2\n  A[1] = k % -2\n  A[2] = k // 0", {1, -1, 0, 4}},
      {"x = float32(A[0] * 16777216)\n  A[0] = (1 * x + 1) - x", {0, 2, 3, 4}},
      {"v = A[1:3]\n  v[:] = 5\n  twice(A[2:])", {1, 5, 10, 8}},
      {"A[0] = np.sum(np.array([[1, 2, 9], [3, 4, 9]])[:, :2])", {10, 2, 3, 4}},
      {"a = A[3]\n  b = a\n  b += 3\n  A[:2] = a, b", {4, 7, 3, 4}},
      {"for i in range(N + 2):\n    if i < N and A[i] > 2: A[i] = 0", {1, 2, 0, 0}},
      {"B = 10 * A\n  A[:] = 7\n  A[1:] = B[1:]", {7, 20, 30, 40}},
      {"for i in map[0:2]: A[i] = np.sum(np.array([[1, 2], [3, 4]])[i] ** 2)", {5, 25, 3, 4}},
      {"s = 1\n  for i in map[0:N]: s *= 1 + 1j\n  A[0] = s.real", {-4, 2, 3, 4}},
      {"k = A[0]\n  for i in range(3):\n    k += 1\n    if i == 1: continue\n    k *= 2\n  A[0] = "
       "k",
       {12, 2, 3, 4}},
      {"x = 5.0\n  for i in map[0:N]:\n    if i < 2:\n      if i: continue\n      else: continue\n "
       "   else: x = A[i]\n    A[i] = 2 * x",
       {1, 2, 6, 8}},
      {"n = N - 1\n  def g(v: float64[n]): v[0] = 7\n  if A[0]: g(A[1:])", {1, 7, 3, 4}},
      {"np.concatenate((A[2:], A[:2]), out=A)", {3, 4, 1, 2}},
      {"for i in map[0:N]: A[0] = 9", {9, 2, 3, 4}},
      {"m = 1 << 40\n  for v in A.astype(int8): m = min(m, v)\n  A[3] = m", {1, 2, 3, 1}},
  }));
  CAPTURE(body);
  const auto program =
      parse("def twice(v): v *= 2\n@weir.program\ndef f(A: float64[N]):\n  " + body);
  CHECK(run(program, {{"A", {1, 2, 3, 4}}})["A"] == expected);
}

TEST_CASE("a table is made once, however often its loop is translated") {
  const auto program = parse(R"(
      def f(A: float64[N]):
          s = 0
          for i in range(N):
              u = 0
              for j in range(N):
                  u += (1.5, 2.5, 3.5)[j % 3] * A[i]
              s += u
          return s)");
  CHECK(program.constants.size() == 1);
  CHECK(run(program, {{"A", {1, 2}}}).result() == Numbers{12});
}

TEST_CASE("each call of a function settles the types of its own loops") {
  const auto program = parse(R"(
      def total(v):
          s = 0
          for x in v:
              s += x
          return s
      def f(A: float64[N], I: int64[N]):
          t = 0
          for i in range(2):
              t += total(A) + A[total(I)]
          return t)");
  CHECK(run(program, {{"A", {0.5, 2}}, {"I", {0, 1}}}).result() == Numbers{9});
}

} // namespace
} // namespace weir::test
