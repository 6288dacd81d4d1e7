#include "ir/simplify.hpp"
#include "ir/specialise.hpp"
#include "ir/traverse.hpp"
#include "tests/transforms/checks.hpp"

namespace weir::test {
namespace {

/// Counts the visits to each element by a nest of `i` and `j`.
ir::Program visits(const std::string& outer, const std::string& inner) {
  return parse(fmt::format(R"(
      def visit(A: float64[N], H: float64[N + 12, 130]):
          for i in {}:
              for j in {}:
                  H[i, j] = 2 * H[i, j] + 1)",
                           outer, inner));
}

/// Each element needs the one above it, and `shift` to the right of that.
ir::Program sweep(int shift, const std::string& inner = "range(1, M - 1)") {
  return parse(fmt::format(R"(
      def sweep(A: float64[N, M]):
          for i in range(1, N):
              for j in {}:
                  A[i, j] = A[i - 1, j + {}] + 1)",
                           inner, shift));
}

ir::Program search() {
  return parse(R"(
      def search(A: float64[N, M], B: float64[N, M]):
          for i in range(N):
              for j in range(M):
                  if A[i, j] > 2:
                      return
                  B[i, j] = 1)");
}

TEST_CASE("partial tiles visit each index once") {
  std::vector<Sizes> sizes;
  for (const std::int64_t size : {0, 1, 3, 4, 5, 8, 11}) {
    sizes.push_back({{"N", size}});
  }
  for (const char* range : {"map[0:N]", "map[1:12:2]", "map[3:3]", "map[5:2]", "range(N, 0, -2)"}) {
    INFO(range);
    const auto program = visits(range, "range(N)");
    if (!loop_names(program).empty()) {
      check_schedule(program, "MapTiling(i=4)\nVectorize(i)", sizes);
      check_schedule(program, "MapTiling(i=100, j=3)\nMapTiling(i=3, j=2)\nUnroll(i)", sizes);
    }
  }
}

TEST_CASE("tile loops go just outside the outermost loop named") {
  const auto tiled = check_schedule(matmul(), "MapTiling(k=4, j=8)\nMapTiling(j=2)");
  CHECK(loop_names(tiled) == "i j_tile k_tile j_tile2 j k");
  CHECK(loop_named(tiled, "j").end ==
        ir::simplify(ir::minimum(ir::symbol("j_tile2") + 2, ir::symbol("M"))));
  CHECK(loop_names(scheduled(matmul(), "MapTiling(i=2, k=2, name=(a, b))")) == "a b i j k");
}

TEST_CASE("tiles of fixed sizes have constant bounds where they can") {
  const auto fixed = ir::fix_sizes(matmul(), {{"N", 5}, {"M", 8}});
  const auto tiled = check_schedule(fixed, "MapTiling(i=6, j=4)\nUnroll(i)");
  CHECK(ir::trip_count(loop_named(tiled, "i")) == 5);
  CHECK(ir::trip_count(loop_named(tiled, "j")) == 4);
}

TEST_CASE("triangular nests are tiled and interchanged") {
  for (const char* inner : {"map[0:i + 1]", "range(i, N)", "map[N - i:N]", "map[2 * i:3 * i + 1]",
                            "range(max(i - 2, 0), min(i + 3, N))", "range(1, i, 3)"}) {
    for (const char* outer : {"range(N)", "map[1:N:2]"}) {
      INFO(outer << inner);
      check_schedule(visits(outer, inner), "MapTiling(i=3, j=2)");
      check_schedule(visits(outer, inner), "MapInterchange(j, i)");
    }
  }
  for (const char* inner : {"map[i:N:3]", "map[i // 2:i * i]", "map[i % 3:abs(i - 4)]"}) {
    INFO(inner);
    check_schedule(visits("map[0:N]", inner), "MapTiling(i=3, j=2)");
  }
  const auto turned = scheduled(visits("map[0:N]", "map[0:i + 1]"), "MapInterchange(j, i)");
  CHECK(loop_named(turned, "i").begin == ir::symbol("j"));
  CHECK(loop_named(turned, "j").end == ir::symbol("N"));
  check_schedule(matmul(), "MapTiling(i=4)\nMapInterchange(i, i_tile)");
  check_refusals(visits("map[0:N]", "map[i:N:3]"),
                 {{"MapInterchange(j, i)", "j has a step of 3 from a start that depends on i"}});
  check_refusals(visits("map[0:N]", "map[0:i * i]"),
                 {{"MapInterchange(j, i)", "the bounds of j depend on i, and not linearly"}});
}

TEST_CASE("loops of an imperfect nest are tiled where they stand") {
  const auto program = parse(R"(
      def rows(A: float64[N, M], Y: float64[N]):
          for i in map[0:N]:
              s = 0.0
              for j in range(M):
                  s = 2 * s + A[i, j]
              Y[i] = s)");
  CHECK(loop_names(check_schedule(program, "MapTiling(i=4, j=2)")) == "i_tile i j_tile j");
  check_refusals(program, {{"MapInterchange(j, i)", "i and j are not in one perfect nest"},
                           {"Parallelize(j)", "j carries a dependence"}});
}

TEST_CASE("a dependence is never reversed") {
  check_schedule(sweep(0), "MapInterchange(j, i)\nParallelize(j)");
  check_schedule(sweep(-1), "MapTiling(i=2, j=3)");
  check_schedule(sweep(1), "MapTiling(i=2)\nMapTiling(j=3)\nVectorize(j)");
  check_refusals(
      sweep(1),
      {
          {"MapInterchange(j, i)", "putting j outside i would reverse a dependence: "},
          {"MapTiling(i=2, j=3)", "putting j_tile outside i would reverse a dependence: "},
          {"Vectorize(i)", "i carries a dependence: "},
      });
}

TEST_CASE("a map that comes to carry a dependence is no longer one") {
  const auto program = sweep(-1, "map[1:M - 1]");
  CHECK_FALSE(loop_named(check_schedule(program, "MapInterchange(j, i)"), "j").is_map);
  const auto tiled = check_schedule(program, "MapTiling(i=2, j=3)");
  CHECK_FALSE(loop_named(tiled, "j_tile").is_map);
  CHECK(loop_named(tiled, "j").is_map);
  CHECK(loop_named(check_schedule(sweep(0, "map[0:M]"), "MapInterchange(j, i)"), "j").is_map);
  check_refusals(program, {
                              {"Vectorize(j)\nMapInterchange(j, i)",
                               "j is vectorised, and would carry a dependence"},
                              {"Parallelize(j)\nMapTiling(i=2, j=2)",
                               "j_tile is parallel, and would carry a dependence"},
                          });
}

TEST_CASE("a map's promise holds where nothing can be proved") {
  const auto scatter = [](const std::string& range) {
    return parse(fmt::format(R"(
        def scatter(A: float64[N, N], p: int64[N, N], B: float64[M]):
            for i in {0}:
                for j in {0}:
                    B[p[i, j]] = A[i, j])",
                             range));
  };
  const auto promised =
      scheduled(scatter("map[0:N]"), "MapTiling(i=2, j=2)\nMapInterchange(j, i)\nVectorize(i)");
  CHECK(run(promised, {{"A", {{1, 2}, {3, 4}}}, {"p", {{3, 0}, {1, 2}}}, {"M", 4}})["B"] ==
        Numbers{2, 3, 4, 1});
  CHECK(loop_names(scheduled(scatter("range(N)"), "MapTiling(j=2)")) == "i j_tile j");
  check_refusals(scatter("range(N)"), {{"MapInterchange(j, i)", "may reverse a dependence"},
                                       {"LoopToMap(j)", "j may carry a dependence"}});
}

TEST_CASE("a loop that is left early keeps its order") {
  check_schedule(search(), "MapTiling(j=2)\nMapTiling(i=3)\nUnroll(j)");
  check_refusals(search(), {{"MapInterchange(j, i)", "a break or return leaves i"},
                            {"MapTiling(i=2, j=2)", "a break or return leaves i"},
                            {"Vectorize(j)", "a break or return leaves j"},
                            {"LocalStorage(B, at=i)", "a break or return would skip the copy"}});
}

TEST_CASE("a running sum is not parallel") {
  const auto program = parse(R"(
      def running(A: int64[4]):
          k = 0
          for i in range(4):
              k += i
              A[i] = k)");
  CHECK(run(scheduled(program, "MapTiling(i=3)"))["A"] == Numbers{0, 1, 3, 6});
  for (const std::string step : {"LoopToMap", "Parallelize", "Vectorize"}) {
    check_refusals(program, {{step + "(i)", "i carries a dependence: "}});
  }
}

TEST_CASE("sequential reductions may be reordered") {
  const auto reduction = [](const std::string& statement) {
    return parse(fmt::format(R"(
        def fold(A: int64[N, M], s: int64[1]):
            for i in range(N):
                for j in range(M):
                    {})",
                             statement));
  };
  for (const char* statement : {"s[0] += A[i, j]", "s[0] = s[0] - A[i, j] + j", "s[0] ^= A[i, j]",
                                "s[0] = max(A[i, j], s[0])", "s[0] = 3 * (A[i, j] * s[0])"}) {
    INFO(statement);
    check_maps_are_independent(check_schedule(reduction(statement), "MapCollapse(i, j)"));
    check_schedule(reduction(statement), "MapTiling(i=2, j=2)");
  }
  for (const char* statement :
       {"s[0] = A[i, j] - s[0]", "s[0] += s[0] * A[i, j] + i", "s[0] //= 3"}) {
    check_refusals(reduction(statement), {{"LoopToMap(i)", "i carries a dependence"},
                                          {"MapInterchange(j, i)", "reverse a dependence"}});
  }
}

TEST_CASE("a scratch array becomes private, unless its values outlive an iteration") {
  const std::string source = R"(
      def reverse(A: float64[N, M], B: float64[N, M], C: float64[M]):
          T = np.empty(M)
          for i in range(N):
              for j in range(M):
                  T[j] = A[i, j]
              for k in range(M):
                  B[i, k] = T[M - 1 - k])";
  check_maps_are_independent(check_schedule(parse(source), "Parallelize(i)"));
  check_refusals(parse(source + "\n          C[:] = T"),
                 {{"LoopToMap(i)", "i carries a dependence"}});
}

TEST_CASE("Parallelize chooses the parallel loops of a nest") {
  using ir::Placement;
  const auto program = check_schedule(matmul(), "Parallelize(i)\nParallelize(j)\nMapTiling(j=4)");
  for (const char* index : {"i", "j", "k"}) {
    CHECK(loop_named(program, index).schedule.placement == Placement::Sequential);
  }
  CHECK(loop_named(program, "j_tile").schedule.placement == Placement::Parallel);
}

TEST_CASE("one loop may be parallel, vectorised and unrolled") {
  const auto program =
      scheduled(matmul(), "Parallelize(j)\nVectorize(j, width=4)\nUnroll(j, by=2)");
  CHECK(loop_named(program, "j").schedule == ir::LoopSchedule{ir::Placement::Parallel, 4, 2});
}

TEST_CASE("only directly nested maps are joined") {
  const auto tiled = scheduled(matmul(), "MapTiling(i=2, j=2)");
  CHECK(loop_named(tiled, "j_tile").joined);
  CHECK_FALSE(loop_named(tiled, "i").joined);
  CHECK(loop_named(scheduled(tiled, "MapCollapse(j_tile, i)"), "i").joined);
  CHECK_FALSE(loop_named(scheduled(tiled, "LocalStorage(A, at=i)"), "j").joined);
}

TEST_CASE("loop steps refuse what they cannot do") {
  check_refusals(matmul(),
                 {
                     {"MapTiling(i)", "it takes loops with their tile sizes"},
                     {"MapTiling(i=0)", "the tile size of i must be a positive integer"},
                     {"MapTiling(i=9223372036854775807)", "a tile of i would span more than"},
                     {"MapTiling(i=2, j=2, name=t)", "`name` needs one name for each loop"},
                     {"MapInterchange(i)", "it needs at least two loops"},
                     {"Vectorize(j, width=3)", "`width` must be a power of two, at most 64"},
                     {"Vectorize(j)\nVectorize(k)", "j is vectorised already"},
                     {"Unroll(i)", "i runs N times, which has no constant maximum"},
                     {"Unroll(i, by=0)", "`by` must be positive"},
                     {"Unroll(i, by=99999999999)", "the limit of 200000 operations"},
                     {"MapTiling(i=500, j=500)\nUnroll(i)\nUnroll(j)",
                      "Unroll(j) is refused: the nest would pass"},
                     {"Parallelize(i, k)", "i and k are not directly nested"},
                     {"Parallelize(i, threads=32)", "`threads` needs on=thread"},
                     {"MapCollapse(k, i)", "i and k are not directly nested"},
                     {"LoopToMap(i)", "i is a map already"},
                 });
}

} // namespace
} // namespace weir::test
