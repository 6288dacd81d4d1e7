// TimeTiling, HoistSum and Mirror, and the optimiser's use of them.
#include "tests/transforms/checks.hpp"

namespace weir::test {
namespace {

std::string automatic_steps(const ir::Program& program) {
  return transforms::to_string(transforms::apply(program, {{"Auto"}}, {}).schedule);
}

ir::Program jacobi() {
  return parse(R"(
      def jacobi(A: int64[N, M], B: int64[N, M], T: int64):
          for t in range(T):
              B[1:-1, 1:-1] = A[:-2, 1:-1] + 2 * A[2:, 1:-1] + 3 * A[1:-1, :-2] - A[1:-1, 2:] + t
              A[1:-1, 1:-1] = B[:-2, 1:-1] - B[2:, 1:-1] + 5 * B[1:-1, 2:])");
}

std::vector<Sizes> grids() {
  std::vector<Sizes> all;
  for (const auto& [rows, columns, steps] :
       {std::array{0, 3, 2}, {3, 3, 0}, {3, 4, 1}, {13, 14, 5}, {26, 9, 4}, {12, 25, 3}}) {
    all.push_back({{"N", rows}, {"M", columns}, {"T", steps}});
  }
  return all;
}

TEST_CASE("TimeTiling keeps every dependence, on one axis or two") {
  for (const char* arguments : {"steps=1, tile=2", "steps=2, tile=6", "steps=3, tile=11",
                                "steps=2, tile=(6, 7)", "steps=2, tile=8, above=2000"}) {
    INFO(arguments);
    check_maps_are_independent(
        check_schedule(jacobi(), fmt::format("TimeTiling(t, {})", arguments), grids()));
  }
}

TEST_CASE("TimeTiling names its loops as it is told") {
  const ir::Program tiled = scheduled(jacobi(), "TimeTiling(t, steps=2, tile=6, name=s)");
  CHECK(loop_names(tiled) == "s_tile s_phase s_band t B_0 B_1 A_0 A_1");
}

TEST_CASE("TimeTiling carries boundary conditions and temporaries along") {
  const ir::Program program = parse(R"(
      def relax(P: int64[N, M], T: int64):
          for t in range(T):
              old = P.copy()
              P[1:-1, 1:-1] = old[2:, 1:-1] + 3 * old[:-2, 1:-1] - old[1:-1, 2:]
              P[0, :] = P[1, :] + t
              P[-1, :] = 2 * P[-3, :]
              P[:, -1] -= 1)");
  std::vector<Sizes> sizes = grids();
  sizes.erase(sizes.begin());
  check_schedule(program, "RemoveCopy(P_tmp)\nRemoveCopy(P_tmp_2)\nTimeTiling(t, steps=2, tile=24)",
                 {{{"N", 61}, {"M", 5}, {"T", 5}}, {{"N", 24}, {"M", 3}, {"T", 2}}});
  check_schedule(program, "Auto()", sizes);
}

TEST_CASE("TimeTiling's bands stay near the arrays, wherever idle statements lie") {
  const auto kernel = [](const std::string& statement) {
    return parse(fmt::format(R"(
        def f(A: int64[N], B: int64[N], P: int64[1], W: int64[K // 2**50]):
            for t in range(3):
                B[1:-1] = A[2:] - A[:-2]
                {}
                A[1:-1] = B[2:] + B[:-2])",
                             statement));
  };
  for (const char* statement : {"if K < N: B[K] = 1", "for i in map[K:max(K, N)]: B[i] += 1"}) {
    INFO(statement);
    check_schedule(kernel(statement), "TimeTiling(t, steps=2, tile=8)",
                   {{{"N", 30}, {"K", 0}}, {{"N", 30}, {"K", 1LL << 60}}});
  }
  check_refusals(kernel("if K < N: B[K] = W[P[0]]"),
                 {{"TimeTiling(t, steps=2, tile=8)", "has a run-time check"}});
}

TEST_CASE("TimeTiling with a threshold leaves a grid of few rows to the threads") {
  const ir::Program flat = parse(R"(
      def f(A: int64[20, 1000]):
          for t in range(9):
              A += t)");
  check_refusals(flat, {{"TimeTiling(t, steps=2, tile=8, above=100)", "too few bands"}});
  check_schedule(flat, "TimeTiling(t, steps=2, tile=5, above=100)", {{}});
}

TEST_CASE("TimeTiling refuses what is no stencil") {
  check_refusals(jacobi(), {{"TimeTiling(t, steps=4, tile=13)", "needs a width of 14"},
                            {"TimeTiling(t, steps=0, tile=8)", "must lie between"},
                            {"TimeTiling(t, steps=2, tile=())", "`tile` must not be empty"},
                            {"TimeTiling(t, steps=2, tile=8, above=-1)", "must not be negative"},
                            {"TimeTiling(t, steps=1, tile=(8, 8, 8))", "no index on axis 2"},
                            {"TimeTiling(B_0, steps=1, tile=8)", "not an unscheduled range loop"}});
  const auto refusal = [](const std::string& body, const std::string& reason) {
    const ir::Program program =
        parse("def f(A: int64[N], B: int64[N], S: int64[1]):\n  for t in range(N):\n" + body);
    check_refusals(program, {{"TimeTiling(t, steps=2, tile=16)", reason}});
  };
  refusal("    B[:] = 2 * A[::-1]\n    A[:] = B + 1", "fixed distance");
  refusal("    B[1:] = A[:-1] * 2\n    B[0] = A[-1]\n    A[:] = B + 1", "fixed distance");
  refusal("    A[t] = 1", "neither keeps its place");
  refusal("    for i in range(1, N):\n      A[i] += A[i - 1]", "neither keeps its place");
  refusal("    A[:] = A + 1\n    if A[0] > 3:\n      break", "break or return");
}

TEST_CASE("HoistSum takes the common terms out of triangles") {
  const auto kernel = [](const std::string& body) {
    return parse("def f(A: int64[N, N], X: int64[N, M], C: int64[N, N]):\n  for i in range(N):\n" +
                 body);
  };
  for (const char* body : {
           "    for j, k in map[0:M, 0:i]:\n      X[i, j] += A[i, k] * X[k, j]",
           "    for k, j in map[0:N - i - 1, 0:M]:\n"
           "      X[i, j] += A[i + 1 + k, i] * X[i + 1 + k, j]",
           "    for j, k in map[0:i + 1, 0:M]:\n      C[i, j] += X[i, k] * X[j, k]",
           "    for j, k in map[0:N - i, 0:i]:\n      A[i + j, i] -= A[i + j, k] * A[i, k]",
           "    for k in range(max(i - 5, 0), min(i + 2, N)):\n"
           "      C[i, 0] = max(C[i, 0], A[i, k])",
       }) {
    INFO(body);
    for (const int tile : {1, 3, 4, 16}) {
      check_maps_are_independent(check_schedule(
          kernel(body), fmt::format("MapTiling(i={})\nHoistSum(k, out_of=i)", tile)));
    }
    check_schedule(kernel(body), "HoistSum(k, out_of=i)");
  }

  const auto refusal = [&](const std::string& body, const std::string& reason) {
    check_refusals(kernel(body), {{"MapTiling(i=4)\nHoistSum(k, out_of=i)", reason}});
  };
  refusal("    for k in map[0:N]:\n      C[i, 0] += A[i, k]\n    A[:, 0] = 1", "writes what");
  refusal("    for j, k in map[0:N, 0:j]:\n      C[i, j] += A[i, k]", "depend on a loop inside");
  refusal("    for k in map[0:N]:\n      C[i, k] += A[i, k]", "is not a sum");
  refusal("    for j, k in map[0:i + 1, 0:N]:\n      C[i, j] += A[i - j, k]", "out of range");
  refusal("    s = C[i, i]\n    for k in map[0:i]:\n      C[i, 0] += s * A[i, k]", "need s");
}

TEST_CASE("Mirror halves only what is symmetric") {
  const auto kernel = [](const std::string& start, const std::string& term) {
    return parse(fmt::format(R"(
        def f(X: float64[M, N], W: float64[M], G: float64[N, N]):
            {}
            for i, j, k in map[0:N, 0:N, 0:M]:
                G[i, j] += {})",
                             start, term));
  };
  for (const char* term : {"X[k, i] * X[k, j]", "W[k] * (X[k, j] + X[k, i])"}) {
    const ir::Program halved = check_schedule(kernel("G[:] = 2", term), "Mirror(i, j)");
    CHECK(ir::to_string(loop_named(halved, "j").end) == "i + 1");
    check_maps_are_independent(halved);
  }
  for (const auto& [start, term, reason] : std::vector<std::array<std::string, 3>>{
           {"G[:] = 0", "X[k, i] - X[k, j]", "not symmetric"},
           {"G[:] = 0", "X[k, i] * X[k, j] * i", "not symmetric"},
           {"G[:] = 0", "(X[k, i] - X[k, j]) * (X[k, i] - W[k])", "not symmetric"},
           {"G[1:] = 0", "X[k, i] * X[k, j]", "not filled"},
           {"G *= 2", "X[k, i] * X[k, j]", "not filled"}}) {
    check_refusals(kernel(start, term), {{"Mirror(i, j)", reason}});
  }
}

TEST_CASE("The optimiser makes no dense product of a band") {
  const auto steps = [](const std::string& columns) {
    return automatic_steps(parse(fmt::format(R"(
        def f(Q: float64[N, D], K: float64[8 * N + 2, D], S: float64[N, 8 * N + 2]):
            for i in range(N):
                for j in range({}):
                    for k in range(D):
                        S[i, j] += K[j, k] * Q[i, k])",
                                             columns)));
  };
  for (const char* window : {"i, i + 3", "max(i - 2, 0), min(i + 3, N)", "8 * i, 8 * i + 8"}) {
    CHECK_THAT(steps(window), !says("HoistSum("));
  }
  for (const char* triangle : {"i + 1", "i, N"}) {
    CHECK_THAT(steps(triangle), says("HoistSum("));
  }
}

TEST_CASE("The optimiser recomputes only narrow margins of a stencil's temporaries") {
  const ir::Program chain = parse(R"(
      def f(A: int64[N, M]):
          for _ in (0,) * 12:
              A = A[4:] // 3 - A[:-4] // 5
          return A)");
  const std::string steps = automatic_steps(chain);
  CHECK_THAT(steps, says("ComputeAt("));
  CHECK(steps.find("MapTiling(") != steps.rfind("MapTiling(")); // the chain is cut into several
  check_schedule(chain, "Auto()", {{{"N", 120}, {"M", 2}}});

  const ir::Program product = parse(R"(
      def f(A: int64[N, K], W: int64[K, M], C: int64[N - 1, M]):
          T = A // 3
          for i, j, k in map[0:N - 1, 0:M, 0:K]:
              C[i, j] += (T[i + 1, k] - T[i, k]) * W[k, j])");
  CHECK_THAT(automatic_steps(product), !says("ComputeAt("));
}

TEST_CASE("The optimiser finds sweeps, chains and products in whole programs") {
  struct Case {
    const char* source;
    const char* step;
    Sizes sizes;
  };
  const std::vector<Case> cases{
      {R"(def f(A: int64[N], B: int64[N], T: int64):
              for t in range(T):
                  B[1:-1] = A[:-2] - A[2:]
                  A[1:-1] = B[:-2] + B[2:])",
       "TimeTiling(t",
       {{"N", 8300}, {"T", 35}}},
      {R"(def f(L: int64[N, N], X: int64[N, M]):
              for i in range(N):
                  X[i] -= L[i, :i] @ X[:i])",
       "HoistSum(",
       {{"N", 101}, {"M", 9}}},
      {R"(def f(L: int64[N, N], x: int64[N]):
              for i in range(N):
                  x[i] -= L[i, :i] @ x[:i])",
       "HoistSum(",
       {{"N", 101}}},
      {R"(def f(X: int64[M, N]):
              return X.T @ X)",
       "Mirror(",
       {{"N", 200}, {"M", 2}}},
      {R"(def f(A: int64[N, M]):
              B = A[2:] // 3 + A[:-2] // 5
              C = B[1:] // 7 - B[:-1]
              return C[1:] // 2 * C[:-1])",
       "ComputeAt(B",
       {{"N", 70}, {"M", 3}}},
      {R"(def f(A: int64[N, M]):
              for j in range(1, M):
                  A[:, j] += 3 * A[:, j - 1])",
       "MapInterchange(",
       {{"N", 19}, {"M", 5}}},
      {R"(def f(A: int64[N, M], x: int64[M], y: int64[N]):
              return y @ A, A @ x)",
       "MapFusion(tmp_0, tmp_1_2)",
       {{"N", 11}, {"M", 7}}},
      {R"(def f(A: int64[N, N], B: int64[N, M], C: int64[N, M]):
              for i in range(N):
                  row = A[i] // 2 + A[:, i]
                  C[i] = 3 * (row @ B) - C[i])",
       "storage=register",
       {{"N", 99}, {"M", 9}}},
  };
  for (const auto& [source, step, sizes] : cases) {
    INFO(source);
    const ir::Program program = parse(source);
    CHECK_THAT(automatic_steps(program), says(step));
    check_schedule(program, "Auto()", {sizes});
  }
}

} // namespace
} // namespace weir::test
