#include "tests/support/kernel.hpp"

namespace weir::test {
namespace {

/// The body begins on line 3.
ir::Program kernel(const std::string& body) {
  return parse("def f(A: float64[N], I: int32[N], Z: complex64[N]):\n  s = weir.stream(int32)\n  " +
               body);
}

TEST_CASE("a stream or an atomic operation that is misused is refused") {
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"A[0] = s + 1", "3:3: error: s is a stream, which has no value; write `s.push(v)`"},
      {"while s:\n    pass", "s is a stream, which has no value"},
      {"return s", "stream"},
      {"s.append(1)", "a stream has no '.append'; it has `push(v)` and `drain(out)`"},
      {"s.push(Z[0])", "cannot convert complex64 to int32"},
      {"s.drain(I + 1)", "a stream drains into an existing array of rank 1"},
      {"t = weir.stream(None)", "a stream needs the type of its values"},
      {"for v in weir.consume(I):\n    pass", "expected a stream, as `weir.stream(int32)` makes"},
      {"for v in weir.consume(s):\n    break", "'break' cannot leave a map"},
      {"for v in weir.consume(s):\n    s.drain(I)", "4:5: error: s is being consumed"},
      {"for v in weir.consume(s):\n    A[0] = v", "race in the map over v"},
      {"for v in weir.consume(s):\n    pass\n  A[0] = v", "'v' is private to each iteration"},
      {"for i in map[0:N]:\n    s.drain(I)", "4:5: error: the iterations of a map share s"},
      {"n = 0\n  weir.atomic_add(n, 1)", "needs one element of a real array, such as `count[0]`"},
      {"weir.atomic_add(I[:2], 1)", "needs one element of a real array"},
      {"weir.atomic_add(Z[0], 1)", "this atomic operation does not take the type complex64"},
      {"weir.atomic_min(I[0], 0.5)", "an atomic operation on int32 needs a number of that kind"},
  }));
  INFO(body);
  CHECK_THROWS_WITH(kernel(body), says(message));
}

TEST_CASE("an atomic operation runs where Python would call it") {
  const Outcome outcome = run(kernel(R"(A[0] = I[0] + weir.atomic_add(I[0], 5) + I[0]
  A[1] = I[1] > 9 and weir.atomic_add(I[1], 1) > 0
  A[2] = weir.atomic_cas(I[I[2]], 6, weir.atomic_min(I[2], -1)))"),
                              {{"I", {1, 2, 0}}});
  CHECK(outcome["A"] == Numbers{8, 0, 6});
  CHECK(outcome["I"] == Numbers{0, 2, -1});
}

TEST_CASE("a variable may choose between streams") {
  const ir::Program program = kernel(R"(t = weir.stream(int32)
  for i in range(N):
    chosen = s if A[i] > 0 else t
    chosen.push(i)
  return s.drain(I), t.drain(I[::-1]))");
  const Outcome outcome = run(program, {{"A", {-1, 1, 1, 1}}});
  CHECK(outcome.result(0) == Numbers{3});
  CHECK(outcome.result(1) == Numbers{1});
  CHECK(outcome["I"] == Numbers{1, 2, 3, 0});
}

} // namespace
} // namespace weir::test
