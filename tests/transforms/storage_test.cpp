#include "ir/specialise.hpp"
#include "ir/traverse.hpp"
#include "tests/transforms/checks.hpp"

namespace weir::test {
namespace {

using Extents = std::vector<ir::Expr>;

ir::Program checked(const ir::Program& program, const std::string& schedule,
                    std::vector<Sizes> sizes = {}) {
  ir::Program result = check_schedule(program, schedule, std::move(sizes));
  check_maps_are_independent(result);
  return result;
}

/// A kernel of two vectors, with this loop and body.
ir::Program vectors(const std::string& range, const std::string& body) {
  return parse(fmt::format(R"(
      def kernel(X: float64[N], Y: float64[N]):
          for i in {}:
              {})",
                           range, body));
}

constexpr const char* blocked = R"(
    MapTiling(i=6, j=8, k=4)
    MapTiling(i=3, j=2)
    MapInterchange(i_tile, k_tile, j_tile, i_tile2, j_tile2, k, i, j)
)";
constexpr const char* pack_a = "LocalStorage(A, at=k_tile, order=(i_tile2, k, i))\n";
constexpr const char* pack_b = "LocalStorage(B, at=j_tile, order=(j_tile2, k, j))\n";
constexpr const char* hold_c = "LocalStorage(C, at=j_tile2, order=(i, j), storage=register)\n";

TEST_CASE("a product is packed as in a BLAS library") {
  const std::string finish = "ComplexLayout(B_local, blocked)\nUnroll(i)\nVectorize(j)\n";
  const std::string forwards = std::string(blocked) + pack_a + pack_b + hold_c + finish;
  const auto packed = checked(matmul("complex128"), forwards);
  CHECK(loop_names(packed) ==
        "i_tile k_tile A_local_0 A_local_1 A_local_2 j_tile B_local_0 B_local_1 "
        "B_local_2 i_tile2 j_tile2 C_init_0 C_init_1 k i j C_out_0 C_out_1");
  CHECK(shape_of(packed, "A_local") == Extents{2, 4, 3});
  CHECK(shape_of(packed, "B_local") == Extents{4, 4, 2});
  CHECK(shape_of(packed, "C_local") == Extents{3, 2});
  CHECK_FALSE(
      ir::any_node(packed.body, [](const ir::Node& node) { return node.as<ir::If>() != nullptr; }));

  checked(matmul("complex128"), std::string(blocked) + hold_c + pack_b + finish + pack_a);
  for (const std::int64_t size : {1, 5, 8, 13}) {
    checked(ir::fix_sizes(matmul("complex128"), {{"N", size}, {"M", size}, {"K", size}}), forwards);
  }
}

TEST_CASE("buffers and their copies can be scheduled further") {
  checked(matmul(), std::string(blocked) + pack_b + hold_c + R"(
      MapInterchange(B_local_1, B_local_0)
      MapTiling(B_local_1=2)
      Vectorize(B_local_2)
      Unroll(C_out_0)
      LocalStorage(B_local, at=j_tile2, order=(j, k), name=panel)
      LocalStorage(panel, at=k)
      LocalStorage(C, at=j_tile)
      Layout(B_local, order=(2, 0, 1), pad=1))");
}

TEST_CASE("without an order the buffer is the footprint's box") {
  const auto tiled = checked(matmul(), "MapTiling(i=4, j=8)\nLocalStorage(B, at=j_tile)\n"
                                       "LocalStorage(C, at=j_tile)\nLocalStorage(A, at=i)");
  CHECK(shape_of(tiled, "B_local") == Extents{ir::symbol("K"), 8});
  CHECK(shape_of(tiled, "C_local") == Extents{4, 8});
  CHECK(shape_of(tiled, "A_local") == Extents{ir::symbol("K")});

  const auto stencil =
      checked(vectors("map[1:N - 1]", "Y[i] = X[i - 1] + X[i + 1]"),
              "MapTiling(i=4)\nLocalStorage(X, at=i_tile)\nLocalStorage(Y, at=i_tile)");
  CHECK(shape_of(stencil, "X_local") == Extents{6});
  CHECK(loop_names(stencil) == "i_tile X_local_0 i Y_out_0");
}

TEST_CASE("a huge tile is not padded") {
  const auto program =
      checked(matmul(), "MapTiling(i=1000000, j=1000000)\nLocalStorage(C, at=j_tile)");
  CHECK_FALSE(shape_of(program, "C_local")[0].as_integer());
}

TEST_CASE("a local accumulator starts at the identity") {
  const auto folded = [](const std::string& statement) {
    return scheduled(vectors("map[0:N]", statement), "MapTiling(i=2)\nLocalStorage(Y, at=i_tile)");
  };
  CHECK(run(folded("Y[0] = max(Y[0], X[i])"), {{"X", {-5, -2, -9}}, {"Y", {-7, 0, 0}}})["Y"][0] ==
        -2);
  CHECK(run(folded("Y[0] *= X[i]"), {{"X", {1, 2, 3, 4, 5}}, {"Y", {1, 0, 0, 0, 0}}})["Y"][0] ==
        120);
}

TEST_CASE("every pattern of access keeps its results, packed or not") {
  const std::vector<std::pair<std::string, std::string>> kernels{
      {"map[0:N]", "Y[i] = X[N - 1 - i] * Y[i]"},
      {"map[1:N:2]", "Y[i] = X[i - 1]"},
      {"map[0:N // 2]", "Y[2 * i] = X[2 * i] + X[2 * i + 1]"},
      {"map[0:N]", "if X[i] > 0: Y[i] = X[i]"},
      {"map[0:N + 2]", "if 0 < i < N: Y[i] = X[i - 1]"},
      {"map[0:N - 1]", "Y[i] += X[i]; Y[i + 1] += X[i]"},
      {"map[0:N]", "Y[i] = 1; Y[i] += X[i] * X[0]"},
      {"map[0:N]", "Y[0] += X[i]"},
      {"range(N)", "Y[i] = X[(i * i) % N]"},
  };
  for (const auto& [range, body] : kernels) {
    for (const char* order : {"", ", order=i"}) {
      checked(vectors(range, body),
              fmt::format(
                  "MapTiling(i=3)\nLocalStorage(X, at=i_tile{0})\nLocalStorage(Y, at=i_tile{0})",
                  order));
    }
  }
  checked(vectors("range(1, N)", "Y[i] = Y[i - 1] + X[i]"),
          "MapTiling(i=3)\nLocalStorage(Y, at=i_tile)");
}

TEST_CASE("an index from data is still checked") {
  const auto program =
      scheduled(parse(R"(
      def histogram(b: int64[N], H: int64[M]):
          for i in map[0:N]:
              H[b[i]] += 1)"),
                "MapTiling(i=2)\nLocalStorage(H, at=i_tile)\nLocalStorage(b, at=i_tile)");
  CHECK(run(program, {{"b", {2, 0, 2, -1, 2}}, {"M", 4}})["H"] == Numbers{1, 0, 3, 1});
  CHECK_THROWS_WITH(run(program, {{"b", {2, 4}}, {"M", 4}}), says("out of range"));
}

TEST_CASE("a packed copy stays in range where an empty loop hides the access") {
  checked(parse(R"(
      def hidden(X: float64[N], Y: float64[M]):
          for t in range(2):
              for i in range(4):
                  for j in range(i, min(N, M)):
                      Y[j] += X[i])"),
          "LocalStorage(X, at=t, order=i)");
}

TEST_CASE("accesses that differ by constants are copied together") {
  const auto program = checked(parse(R"(
      def parts(A: float64[N, K], B: float64[K, M, 2], C: float64[2, N, M]):
          for i, j, k in map[0:N, 0:M, 0:K]:
              C[0, i, j] += A[i, k] * B[k, j, 1]
              C[1, i, j] += A[i, k] * B[k, j, 0])"),
                               std::string(blocked) + pack_b + hold_c);
  CHECK(shape_of(program, "B_local") == Extents{4, 4, 2, 2});
  CHECK(shape_of(program, "C_local") == Extents{3, 2, 2});
  for (const char* index : {"B_local_3", "C_init_2", "C_out_2"}) {
    const ir::Block body = loop_named(program, index).body;
    REQUIRE(body.nodes.size() == 1);
    CHECK(std::get<ir::Tasklet>(body.nodes[0].kind()).writes.size() == 2);
  }
}

TEST_CASE("an order packs just the reads that vary with its loops") {
  const auto program = checked(parse(R"(
      def gram(A: float64[N, K], C: float64[N, N]):
          for i, j, k in map[0:N, 0:N, 0:K]:
              C[i, j] += A[i, k] * A[j, k])"),
                               std::string(blocked) + pack_a +
                                   "LocalStorage(A, at=j_tile, order=(j_tile2, k, j), name=B)");
  CHECK_FALSE(ir::mentions(loop_named(program, "i_tile2").body, "A"));
}

TEST_CASE("a triangular nest is packed") {
  checked(parse(R"(
      def solve(L: float64[N, N], X: float64[N], Y: float64[N]):
          for t in range(2):
              for i in range(N):
                  for j in range(i + 1):
                      Y[i] += L[i, j] * X[j])"),
          "LocalStorage(L, at=t, order=(j, i))\nLocalStorage(X, at=i)");
}

TEST_CASE("a copy never touches what another iteration owns") {
  const auto interleaved = parse(R"(
      def interleave(X: float64[N], Y: float64[2 * N]):
          for p, i in map[0:2, 0:N]:
              Y[2 * i + p] = X[i] + p)");
  checked(interleaved, "LocalStorage(Y, at=p, order=i)");
  check_refusals(interleaved, {{"LocalStorage(Y, at=p)",
                                "the copies of Y may race with other iterations of p"}});
  check_refusals(vectors("map[0:N]", "if X[i] > 0: Y[0] = 1"),
                 {{"MapTiling(i=2)\nLocalStorage(Y, at=i_tile)", "the copies of Y may race"}});
}

TEST_CASE("an element never has two values") {
  const std::string schedule = "MapTiling(i=4)\nLocalStorage(Y, at=i_tile, order=i)";
  check_refusals(vectors("range(1, N)", "Y[i] = Y[i - 1] + 1"),
                 {{schedule, "`order` may give one of its elements two places in Y_local"}});
  check_refusals(vectors("range(N)", "Y[i] = Y[0] + 1"),
                 {{schedule, "an access to Y that `order` leaves out may meet one that it packs"}});
}

TEST_CASE("LocalStorage refuses what it cannot do") {
  check_refusals(
      scheduled(matmul(), "MapTiling(i=100, j=2000)"),
      {
          {"LocalStorage(A, at=i, storage=shared)", "shared memory can hold only a constant shape"},
          {"LocalStorage(A, at=i, storage=register)", "A_local has an extent of K"},
          {"LocalStorage(C, at=j_tile, storage=register)",
           "the limit of 4096 elements for registers"},
          {"LocalStorage(C, at=j_tile, storage=stack)",
           "the limit of 131072 elements for the stack"},
          {"LocalStorage(B, at=i, order=(i_tile, k))",
           "`order` lists i_tile, which is not inside i"},
          {"LocalStorage(B, at=i_tile, order=(k, j))", "the bounds of j depend on j_tile"},
          {"LocalStorage(B, at=j_tile, order=k)",
           "no access to B inside k varies with just the loops"},
          {"LocalStorage(A, at=i)\nLocalStorage(A, at=j)", "A is not used inside j"},
          {"LocalStorage(A, at=i)\nLocalStorage(A_local, at=j_tile)",
           "A_local is declared inside j_tile"},
      });
}

ir::Program with_rows() {
  return parse(R"(
      def rows(A: complex128[N, N], Y: complex128[N]):
          for i in map[0:N]:
              T = np.empty((i + 1, 2), dtype=complex128)
              for j in map[0:i + 1]:
                  T[j, 1] = A[i, j]
              for k in map[0:i + 1]:
                  Y[i] += T[i - k, 1] * k)");
}

TEST_CASE("layouts are properties of a temporary") {
  const auto program =
      checked(with_rows(), "ComplexLayout(T, split)\nLayout(T, order=(1, 0), pad=8)");
  CHECK(transforms::require_local(program, "T").container.layout ==
        ir::Layout{ir::ComplexLayout::Split, {1, 0}, 8});
  check_refusals(program, {
                              {"ComplexLayout(T, polar)",
                               "`layout` must be one of interleaved, planar, split, blocked"},
                              {"Layout(T)", "it needs `order` or `pad`"},
                              {"Layout(T, order=(1, 1))",
                               "`order` must list each dimension of T once, from 0 to 1"},
                              {"Layout(T, pad=-1)", "`pad` must be from 0 to 4096"},
                          });
  check_refusals(scheduled(matmul(), "LocalStorage(A, at=k)"),
                 {{"ComplexLayout(A_local, planar)", "A_local holds float64, which is not complex"},
                  {"Layout(A_local, pad=1)", "A_local is a scalar"}});
}

TEST_CASE("the loops that reuse a promoted temporary are sequential") {
  const auto tiled = scheduled(with_rows(), "MapTiling(i=4)");
  const auto promoted = checked(tiled, "PromoteTransient(T, at=i_tile)");
  CHECK(loop_named(promoted, "i_tile").body.locals.size() == 1);
  CHECK(loop_named(promoted, "i_tile").is_map);
  CHECK_FALSE(loop_named(promoted, "i").is_map);
  check_refusals(tiled, {
                            {"PromoteTransient(T, at=i)", "T is declared in i already"},
                            {"PromoteTransient(T, at=j)", "T is not declared inside j"},
                            {"Parallelize(i)\nPromoteTransient(T, at=i_tile)",
                             "i is parallel, and would carry a dependence"},
                        });
}

} // namespace
} // namespace weir::test
