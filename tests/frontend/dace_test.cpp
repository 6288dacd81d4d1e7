// DaCe's tasklets, memlets and maps. tests/tools/dace_test.py compiles whole programs.
#include "ir/traverse.hpp"
#include "tests/support/kernel.hpp"

namespace weir::test {
namespace {

/// The body begins on line 2.
ir::Program kernel(const std::string& body) {
  return parse("def f(A: float64[N], B: float64[N], I: int64[1]):\n " + body);
}

/// Its lines begin on line 3.
ir::Program tasklet(const std::string& lines) {
  return kernel("for i in dace.map[0:N]:\n  " + lines);
}

std::vector<std::optional<ir::Op>> resolutions(const ir::Program& program) {
  std::vector<std::optional<ir::Op>> found;
  ir::for_each(program.body, [&](const ir::Node& node) {
    const auto* inner = node.as<ir::Tasklet>();
    if (inner != nullptr && inner->writes.front().wcr) {
      found.push_back(inner->writes.front().wcr->op());
    }
  });
  return found;
}

TEST_CASE("every spelling of a map and a tasklet means the same") {
  const std::string header = GENERATE(
      "for i in dace.map[0:N]:", "for i in dace.map[0:N] @ dace.ScheduleType.CPU_Multicore:",
      "@dace.map\n def g(i: _[0:N]):", "@dace.map(_[0:N])\n def g(i):",
      "for i in range(N):\n  with dace.tasklet:",
      "for i in dace.map[0:N]:\n  with dace.tasklet(dace.Language.Python):",
      "@dace.mapscope\n def g(i: _[0:N]):\n  @dace.tasklet\n  def h():");
  const auto program = kernel(header + "\n   b >> B[i]\n   b = a + (1 << i)\n   a << A[i]");
  CHECK(run(program, {{"A", {10, 20, 30}}})["B"] == Numbers{11, 22, 34});
}

TEST_CASE("the names of a tasklet and the indices of a decorated map are their own") {
  const auto program = parse(R"(
      import dace as dc
      def f(A: float64[N], B: float64[N]):
          a, i, t = A[0], 7, A[1]
          for step in range(2):
              @dc.map
              def g(i: _[0:N]):
                  a << A[i]
                  b >> B(1, lambda x, y: x + y)[i]
                  t = a + step
                  b = t
          return a + 10 * i + 100 * t)");
  const Outcome outcome = run(program, {{"A", {1, 2}}});
  CHECK(outcome["B"] == Numbers{3, 5});
  CHECK(outcome.result() == Numbers{271});
}

TEST_CASE("a tasklet reads its inputs and settles its places before it writes") {
  const auto program = parse(R"(
      def f(A: float64[N], B: float64[N], count: int64[1]):
          with dace.tasklet:
              p >> A[0]; q >> A[1]; x << A[0]; y << A[1]
              p = y
              q = x
          for i in range(N):
              with dace.tasklet:
                  a << A[i]
                  n << count
                  more >> count(-1)
                  kept >> B(-1)[count[0]]
                  if a > 0:
                      more = n + 1
                      kept = a)");
  const Outcome outcome = run(program, {{"A", {1, 2, -3, 4}}});
  CHECK(outcome["B"] == Numbers{2, 1, 4, 0});
  CHECK(outcome["count"] == Numbers{3});
}

TEST_CASE("only a dynamic output combines each of its assignments") {
  const auto total = [](const std::string& volume) {
    const auto program = tasklet("n >> I(" + volume + ", lambda x, y: x + y)\n  n = 1\n  n = 10");
    return run(program, {{"A", {0, 0}}})["I"];
  };
  CHECK(total("1") == Numbers{20});
  CHECK(total("-1") == Numbers{22});
  CHECK(total("dace.dynamic") == Numbers{22});
}

TEST_CASE("a connector may leave out axes of extent 1, and may index one element") {
  const auto program = parse(R"(
      def f(A: float64[2, 2], B: float64[2]):
          for i in dace.map[0:2]:
              row << A[i:i + 1, :]
              block << A[i:i + 1, :]
              b >> B(-1)[i]
              if i + 1 < 3:
                  b[0] = row[1] - block[0, 0])");
  CHECK(run(program, {{"A", {{1, 3}, {5, 9}}}})["B"] == Numbers{2, 4});
}

TEST_CASE("an output that is not assigned is neither written nor checked") {
  const std::string volume = GENERATE("1", "-1");
  const auto program =
      tasklet("a << A[i]\n  b >> B(" + volume + ")[i + 1]\n  if i + 1 < N: b = a\n  t = a");
  CHECK(run(program, {{"A", {1, 2, 3}}, {"B", {9, 9, 9}}})["B"] == Numbers{9, 1, 2});
}

TEST_CASE("a known conflict resolution is recognised however it is spelled") {
  const auto [function, op] = GENERATE(table<std::string, std::optional<ir::Op>>({
      {"lambda x, y: y + x", ir::Op::Add},
      {"lambda x, y: x * y", ir::Op::Mul},
      {"lambda x, y: min(x, y)", ir::Op::Min},
      {"lambda x, y: y if x >= y else x", ir::Op::Min},
      {"lambda x, y: x if x > y else y", ir::Op::Max},
      {"np.maximum", ir::Op::Max},
      {"lambda x, y: x + y + x * y", std::nullopt},
  }));
  CHECK(resolutions(tasklet("a << A[i]\n  b >> B(1, " + function + ")[0]\n  b = a")) ==
        std::vector{op});
}

TEST_CASE("the optimiser blocks a product of explicit tasklets") {
  const auto program = parse(R"(
      def f(A: float64[M, K], B: float64[K, N], C: float64[M, N]):
          @dace.map(_[0:M, 0:N, 0:K])
          def multiply(i, j, k):
              a << A[i, k]
              b << B[k, j]
              c >> C(1, lambda x, y: x + y)[i, j]
              c = a * b)");
  const auto names = ir::declared_names(check_schedule(program, "Auto()").body);
  CHECK(std::ranges::count(names, "C_local") == 1);
  CHECK(std::ranges::count(names, "B_local") == 1);
}

TEST_CASE("a misused tasklet is refused, with the way to write it") {
  const auto [lines, message] = GENERATE(table<std::string, std::string>({
      {"a << A[i]\n  b >> B[i]", "4:3: error: the output 'b' is never assigned; write `b = ...`"},
      {"a << A[i]\n  a = 1", "4:3: error: 'a' is an input, so it cannot be assigned"},
      {"a << A\n  a[i] += 1", "4:3: error: 'a' is an input"},
      {"a << A[i]\n  a >> B[i]", "'a' has two memlets"},
      {"A[i] >> B[i]", "a memlet joins a name to an array or a part of one"},
      {"a << 1", "a memlet joins a name to an array"},
      {"a << A(1, max)[i]", "only an output has a conflict resolution"},
      {"b >> B(1, max, 0)[i]\n  b = 1", "fill the array first for a start value"},
      {"b >> B(1, lambda x, y: x + y + i)[0]\n  b = 1", "one formula of its two arguments alone"},
      {"b >> B(-1, max)[:]\n  b[i] += 1", "each assignment to 'b' is combined into its array"},
      {"b >> B(-1, max)[:]\n  b[i], t = 1, 2", "assign the output 'b' in a statement of its own"},
      {"b >> B[i]\n  b += 1", "'b' is read before it is assigned"},
      {"a << A[i]\n  I += a", "write `b >> I(1, lambda x, y: x + y)`"},
      {"b >> B(-1)[i]\n  for b in range(2): pass", "cannot be a loop's variable"},
      {"for k in range(2):\n   a << A[k]", "a memlet cannot use 'k', which its tasklet assigns"},
      {"b >> B[i]\n  b = 1\n  continue", "5:3: error: a jump cannot leave a tasklet"},
      {"a << A[i]\n  b >> B[0]\n  b = a", "4:8: error: race in the map over i: B[0] is written"},
      {"a << A[i + 1]\n  b >> B[i]\n  b = a", "out of range for axis 0 of A"},
  }));
  CHECK_THROWS_WITH(run(tasklet(lines), {{"A", {1, 2}}}), says(message));
}

TEST_CASE("a misused scope is refused, with the way to write it") {
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"with dace.tasklet(dace.Language.CPP):\n  'b = a;'", "write its body in Python"},
      {"@dace.tasklet(language='CPP')\n def g(): pass", "a tasklet cannot hold C++"},
      {"@dace.tasklet\n def g(i): pass", "a tasklet has no parameters"},
      {"@dace.map\n def g(i): pass", "a map needs one range for each index; write `i: _[0:N]`"},
      {"@dace.map(N)\n def g(i): pass", "expected the ranges of a map"},
      {"@dace.consume(A, 4)\n def g(x, p): pass", "expected a stream"},
      {"@dace.consume(A, 4, lambda: True)\n def g(x, p): pass", "takes no other condition"},
      {"A >> B", "2:2: error: the result of this shift is dropped"},
      {"with open('f'): pass", "'with' is not supported in a kernel"},
  }));
  CHECK_THROWS_WITH(kernel(body), says(message));
}

TEST_CASE("streams take DaCe's spellings") {
  const auto program = parse(R"(
      @dace.program
      def f(A: dace.int32[N], odd: dace.int32[N], total: dace.int32[1]):
          kept = dace.define_stream(dace.int32, N)
          calls = dace.define_stream(dace.int32, 0)
          for i in dace.map[0:N]:
              a << A[i]
              b >> kept(-1)
              if a % 2:
                  b = a
          kept >> odd
          calls << A[-1]
          @dace.consume(calls, 4)
          def fibonacci(n, worker):
              more >> calls(-1)
              leaf >> total(-1, lambda x, y: x + y)[worker]
              if n < 2:
                  leaf = n
              else:
                  more = n - 1
                  more = n - 2)");
  const Outcome outcome = run(program, {{"A", {3, 4, 7, 10}}});
  CHECK(outcome["odd"] == Numbers{3, 7, 0, 0});
  CHECK(outcome["total"] == Numbers{55});
}

TEST_CASE("misuse in a function that the entry does not reach is no error") {
  const auto program = parse(R"(
      def unused(A):
          with dace.tasklet:
              b >> A[0]
      @dace.program
      def f():
          return 1 << 4)");
  CHECK(run(program).result() == Numbers{16});
}

} // namespace
} // namespace weir::test
