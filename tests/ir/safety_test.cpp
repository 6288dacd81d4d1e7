// Indices out of range and races, from the source to the error or the numbers.
#include "ir/analysis/safety.hpp"
#include "tests/support/kernel.hpp"

#include <fmt/format.h>

namespace weir::test {
namespace {

/// The body, indented by four spaces on each line after the first, under one signature.
ir::Program kernel(std::string_view body, const Sizes& sizes = {}) {
  return parse(
      fmt::format("def f(A: float64[N], B: float64[M], P: int64[N], k: int64):\n    {}\n", body),
      {.sizes = sizes});
}

bool checks_as_it_runs(const ir::Program& program) {
  return ir::to_string(program).find("checked(") != std::string::npos;
}

Outcome call(const ir::Program& program, std::int64_t n, std::int64_t m, std::int64_t k = 0) {
  return run(program, {{"A", random_array(ir::Type::Float64, {n})},
                       {"B", random_array(ir::Type::Float64, {m}, 1)},
                       {"k", ir::Scalar::of_integer(k)}});
}

TEST_CASE("an index that is always in range costs nothing") {
  const std::string_view body = GENERATE(
      "for i in range(N): A[i] = A[i - 1]", "for i in range(N): A[i] = A[(i + 1) % N]",
      "for i in range(N): A[i] = A[P[i] % N]", "for i in range(N - 1, -1, -1): A[i] = 1",
      "for i in range(N): A[i] = A[min(max(P[i], 0), N - 1)]",
      "for i in range(N // 2): A[2 * i] = A[2 * i + 1]", "A[1:-1] = A[2:] + A[:-2]",
      "for i in range(N + 2):\n        if i < N and A[i] > 0: A[i] = 0",
      "for i in range(N + 2):\n        if i >= N or A[i] > 0: continue\n        A[i] = 1",
      "for i in range(N): A[i] = A[i + 1] if i + 1 < N else 0", "if N == 0: return\n    A[0] = 1",
      "if 0 <= k < N: A[k] = 1", "for i in range(0): A[N] = 1");
  INFO(body);
  const ir::Program program = kernel(body);
  INFO(ir::to_string(program));
  CHECK(program.requirements.empty());
  CHECK_FALSE(checks_as_it_runs(program));
}

TEST_CASE("a flattened index is proved, or checked once") {
  const auto flat = [](std::string_view size) {
    return parse(fmt::format(R"(
        def f(A: float64[N, M, K], B: float64[{}]):
            for i, j, k in map[0:N, 0:M, 0:K]:
                B[(i * M + j) * K + k] = A[i, j, k])",
                             size));
  };
  CHECK(flat("N * M * K").requirements.empty());
  const ir::Program program = flat("L");
  CHECK_FALSE(checks_as_it_runs(program));
  const auto with = [&](const Shape& shape, std::int64_t length) {
    return run(program, {{"A", random_array(ir::Type::Float64, shape)},
                         {"B", random_array(ir::Type::Float64, {length})}});
  };
  CHECK(with({2, 3, 4}, 24)["B"] == numbers(random_array(ir::Type::Float64, {24})));
  CHECK(with({2, 0, 4}, 0)["B"].empty());
  CHECK_THROWS_WITH(with({2, 3, 4}, 23), says("out of range for axis 0 of B"));
}

TEST_CASE("an index that depends on the sizes is checked once, and exactly") {
  struct Case {
    std::string_view body;
    bool (*in_range)(std::int64_t n, std::int64_t m, std::int64_t k);
  };
  const Case cases[] = {
      {"for i in range(N): B[i] = 1", [](auto n, auto m, auto) { return n <= m; }},
      {"for i in range(N): B[i + 2] = 1",
       [](auto n, auto m, auto) { return n == 0 || n + 2 <= m; }},
      {"for i in range(0, N, 3): B[i] = 1",
       [](auto n, auto m, auto) { return n == 0 || (n - 1) / 3 * 3 < m; }},
      {"for i in range(N):\n        if i > 2: B[i] = 1",
       [](auto n, auto m, auto) { return n <= 3 || n <= m; }},
      {"B[-2] = 1", [](auto, auto m, auto) { return m >= 2; }},
      {"if k > 0: B[k] = 1", [](auto, auto m, auto k) { return k <= 0 || k < m; }},
      {"for i in range(N): B[i + k] = 1",
       [](auto n, auto m, auto k) { return n == 0 || (k >= -m && k + n <= m); }},
  };
  for (const auto& [body, in_range] : cases) {
    const ir::Program program = kernel(body);
    INFO(ir::to_string(program));
    CHECK_FALSE(checks_as_it_runs(program));
    for (std::int64_t code = 0; code < std::int64_t{6} * 6 * 3; ++code) {
      const std::int64_t n = code % 6;
      const std::int64_t m = code / 6 % 6;
      const std::int64_t k = code / 36 * 2 - 2;
      CAPTURE(n, m, k);
      if (in_range(n, m, k)) {
        CHECK_NOTHROW(call(program, n, m, k));
      } else {
        CHECK_THROWS_WITH(call(program, n, m, k), says("is out of range for axis 0 of B"));
      }
    }
  }
}

TEST_CASE("a requirement respects conditions on arguments of any type") {
  const ir::Program program = parse(R"(
      def f(B: float64[M], n: int32, skip: bool, x: float64):
          for i in range(n):
              if not skip and x > 0:
                  B[i] = x)");
  CHECK_FALSE(checks_as_it_runs(program));
  const auto with = [&](double n, double skip, double x) {
    return run(program, {{"M", 2}, {"n", n}, {"skip", skip}, {"x", x}})["B"];
  };
  CHECK(with(2, 0, 5) == Numbers{5, 5});
  CHECK(with(3, 1, 5) == Numbers{0, 0});
  CHECK(with(3, 0, -5) == Numbers{0, 0});
  CHECK_THROWS_WITH(with(3, 0, 5), says("index i is out of range for axis 0 of B"));
}

TEST_CASE("a huge argument cannot wrap a requirement into passing") {
  const std::string_view body =
      GENERATE("for i in range(N): B[i + k] = 1", "for i in range(N): B[i + 4 * k] = 1",
               "for i in range(k): B[i * N + 1] = 1", "for i in range(k): B[4 * i] = 1");
  const std::int64_t k = GENERATE(INT64_MAX, INT64_MAX - 2, (std::int64_t{1} << 62) + 5);
  CAPTURE(body, k);
  CHECK_THROWS_WITH(call(kernel(body), 4, 8, k), says("out of range"));
}

TEST_CASE("equal requirements are merged, and implied ones left out") {
  const ir::Program program = kernel("for i in range(N): B[i] = B[i] + 1\n"
                                     "    for i in range(N - 1): B[i] = 2");
  REQUIRE(program.requirements.size() == 1);
  CHECK(ir::to_string(program.requirements[0].condition) == "N <= M");

  const ir::Program growing = kernel("B[0] = 1\n    B[1] = 2\n    B[2] = 3");
  CHECK(growing.requirements.size() == 1);
  CHECK_THROWS_WITH(call(growing, 0, 2), says("index 2 is out of range for axis 0 of B"));
}

TEST_CASE("an index that is out of range whenever it is reached does not compile") {
  CHECK_THROWS_WITH(kernel("for i in range(N):\n        A[i + 1] = 0"),
                    says("kernel.py:3:9: error: index i + 1 is out of range for axis 0 of A, whose "
                         "size is N (when N = 1, i = 0)"));
  CHECK_THROWS_WITH(kernel("A[N] = 0"), says("index N is out of range"));
  CHECK_THROWS_WITH(kernel("for i in range(N): B[i] = 0", {{"N", 5}, {"M", 4}}),
                    says("whose size is 4 (when i = 4)"));
}

TEST_CASE("an index that data decides is checked as it runs") {
  const std::string_view body = GENERATE(
      "for i in range(N): B[P[i]] = 1", "for i in range(N):\n        if P[i] > 0: B[i] = 1",
      "for i in range(N):\n        if P[i] == 0: break\n        B[i] = 1",
      "for j in range(P[0] + 1): B[j] = 1");
  const ir::Program program = kernel(body);
  INFO(ir::to_string(program));
  const auto with = [&](double value) {
    return run(program, {{"P", {value, value, value}}, {"B", {7, 7}}, {"k", 0}});
  };
  CHECK(with(0)["B"].back() == 7);
  CHECK_THROWS_WITH(with(2), says("out of range for axis 0 of B"));
}

TEST_CASE("arithmetic that wraps is not taken for exact") {
  const ir::Program data = kernel("for i in range(N): A[i] = 1 if P[i] + 1 > P[i] else 2");
  ir::Array largest = ir::Array::zeros(ir::Type::Int64, {1});
  largest.set(0, ir::Scalar::of_integer(INT64_MAX));
  CHECK(run(data, {{"P", largest}, {"k", 0}, {"M", 0}})["A"] == Numbers{2});
  const ir::Program hash =
      kernel("for i in range(N): A[i] = 1 if i * 6364136223846793005 >= 0 else 2");
  CHECK(call(hash, 3, 0)["A"] == Numbers{1, 1, 2});
  const ir::Program argument = kernel("if k > 0: A[:] = 1 if 3 * k > 0 else 2");
  CHECK(call(argument, 1, 0, std::int64_t{1} << 62)["A"] == Numbers{2});
}

TEST_CASE("a provable conflict in a map is an error that names an element and two iterations") {
  CHECK_THROWS_WITH(kernel("for i in map[0:N - 1]: A[i] = A[i + 1]"),
                    says("race in the map over i: A[1] is read at i = 0 and written at i = 1"));
  const std::string_view body =
      GENERATE("x = 27\n    for i in map[0:N]: x //= 3\n    A[0] = x",
               "for i in map[0:N]:\n        if A[i] > B[0]: B[0] = A[i]",
               "for i in map[0:N]:\n        if A[i] > 0: A[i] = B[0]; B[0] += 1",
               "for i in map[0:N]: B[0] = A[i]", "for i in map[0:N]: A[i // 2] = i",
               "for i in map[0:N]: B[i % M] = A[i]", "for i in map[0:N]: B[i] = B[i + k]",
               "for i in map[0:N]: B[i] = B[8]", "for i in map[0:P[0]]: B[i] = B[i + 1]",
               "for i in map[0:k * k]: B[0] = i", "for i, j in map[0:N, 0:N]: B[i + j] = i",
               "for i in map[0:N]:\n        B[0] += 1\n        A[i] = B[0]",
               "for i in map[0:N]:\n        B[0] += 1\n        B[0] *= 2",
               "for i in map[0:N]:\n        B[i] = 1\n        B[i + 1] = 2",
               "for i in map[0:N]:\n        for j in range(P[i]): B[0] = j");
  CAPTURE(body);
  CHECK_THROWS_WITH(kernel(body), says("race in the map over i") && says(" at i = "));
}

TEST_CASE("a scattered update has no other use in its map") {
  const std::string_view other = GENERATE("A[i] = B[0]", "B[P[i]] *= 2", "A[i] = B[P[i]]");
  CHECK_THROWS_WITH(
      kernel(fmt::format("for i in map[0:N]:\n        B[P[i]] += 1\n        {}", other)),
      says("takes one operator and has no other use"));
}

TEST_CASE("maps that keep their promise, or may, are accepted") {
  const std::string_view body =
      GENERATE("for i in map[0:N]: B[0] = 1", "for i in map[0:N]: B[P[i]] = A[i]",
               "for i in map[0:N]: B[P[i]] += A[i]", "for i in map[0:N]: B[i * k] = A[i]",
               "for i in map[0:N]: B[i * M % N] = A[i]", "for i in map[0:N]: B[(i + 1) % N] = A[i]",
               "for i in map[0:N]:\n        if i == 0: B[0] = A[i]",
               "for i in map[0:N]:\n        if i > 0: continue\n        B[0] = A[i]",
               "for i in map[0:N - 1]:\n        for j in range(P[i], P[i + 1]): B[j] = A[i]",
               "m = P[0]\n    for i in map[0:N]: B[i + m] += B[i]",
               "m = P[0]\n    for i in map[m + 1:N]: A[i] -= A[P[1]]",
               "for i in map[0:N]:\n        if P[i] == k: B[0] = i",
               "for i in map[0:N // 2]: A[2 * i] = A[2 * i + 1]");
  CAPTURE(body);
  CHECK_NOTHROW(kernel(body));
}

TEST_CASE("arrays that a loop swaps do not race with each other") {
  const auto swapping = [](std::string_view statement) {
    return parse(fmt::format(R"(
        def f(u: float64[N], v: float64[N], P: int64[N]):
            for t in range(2):
                for i in map[0:N]:
                    {}
                u, v = v, u)",
                             statement));
  };
  const auto first = [&](std::string_view statement) {
    return run(swapping(statement), {{"u", {1, 2, 3}}, {"P", {1, 1, 0}}})["u"];
  };
  CHECK(first("v[i] = u[i - 1]") == Numbers{2, 3, 1});
  CHECK(first("v[P[i]] += u[i]") == Numbers{1, 8, 3});
  CHECK_THROWS_WITH(swapping("v[i] = v[i - 1]"), says("race in the map over i"));
  CHECK_THROWS_WITH(swapping("v[0] = u[i]"), says("race in the map over i"));
  CHECK_THROWS_WITH(swapping("v[P[i]] += v[i]"), says("has no other use"));
}

TEST_CASE("two updates that meet are a reduction") {
  const ir::Program program =
      kernel("for i in map[0:N]:\n        B[i] += 1\n        B[i + 1] += 1");
  CHECK(run(program, {{"N", 3}, {"M", 4}, {"k", 0}})["B"] == Numbers{1, 2, 2, 1});
}

TEST_CASE("loading leaves a safe program as it is, and mends an unsafe one") {
  const std::string_view schedule = GENERATE("", "MapTiling(i=4, j=3)\nMapTiling(i=2)");
  const ir::Program program = scheduled(parse(R"(
      def f(A: float64[N, M], B: float64[L], C: float64[K], P: int32[N]):
          for i, j in map[0:N, 0:M]:
              B[i * M + j] = A[i - 1, j] + C[j + 1] + C[P[i]])"),
                                        schedule);
  CHECK(ir::to_string(ir::keep_safe(program)) == ir::to_string(program));

  ir::Program unsafe = kernel("for i in range(N): B[i] = 1");
  unsafe.requirements.clear();
  CHECK_THROWS_WITH(call(ir::keep_safe(unsafe), 3, 2), says("out of range for axis 0 of B"));
}

} // namespace
} // namespace weir::test
