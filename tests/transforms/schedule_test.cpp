#include "ir/limits.hpp"
#include "ir/traverse.hpp"
#include "tests/transforms/checks.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::test {
namespace {

transforms::Schedule read(const std::string& text) {
  return transforms::parse_schedule({"s.schedule", text});
}

TEST_CASE("a schedule's text survives a round trip") {
  const auto schedule =
      read("\xEF\xBB\xBF# tiles\r\n\r\n  MapTiling( i=4, ω=16 )  # two\r\n"
           "LocalStorage(X, at=j, order=[k, j])\nLayout(T, order=(0,), pad=-1)\nAuto()");
  const std::string text = "MapTiling(i=4, ω=16)\nLocalStorage(X, at=j, order=(k, j))\n"
                           "Layout(T, order=(0,), pad=-1)\nAuto()\n";
  CHECK(to_string(schedule) == text);
  CHECK(to_string(read(text)) == text);
  CHECK(read("\n# nothing\n").empty());
}

TEST_CASE("a fault in a schedule's text has its place") {
  CHECK_THROWS_WITH(read("Auto()\nMapTiling"), says("s.schedule:2:1: error: expected one step"));
  CHECK_THROWS_WITH(read("MapTiling(i=4.5)"), says("1:13: error: a step's argument is a name"));
  CHECK_THROWS_WITH(read("Unroll(((i,),))"), says("a step's argument is a name"));
  CHECK_THROWS_WITH(read("MapTiling(i=4\n)"), says("s.schedule:1:"));
  CHECK_THROWS_WITH(read("Auto(); Auto()"), says("s.schedule:1:7"));
}

TEST_CASE("a refusal has the line, the call and the reason") {
  CHECK_THROWS_WITH(transforms::apply(matmul(), read("Vectorize(j)\n\nUnroll(q)"), {}),
                    says("s.schedule:3:1: error: Unroll(q) is refused: there is no loop named q; "
                         "the program has i, j, k"));
  try {
    transforms::apply(matmul(), read("Unroll(i, by=0)").front());
    FAIL("it applied");
  } catch (const transforms::Refusal& refusal) {
    CHECK(refusal.reason() == "`by` must be positive");
  }
}

TEST_CASE("wrong arguments are refused") {
  check_refusals(
      matmul(),
      {
          {"Tile(i=4)", "there is no step named Tile; the steps are "},
          {"Auto(i)", "it takes no arguments"},
          {"Vectorize()", "the argument `loop` is missing"},
          {"Vectorize(4)", "`loop` must be a name"},
          {"Vectorize(j, 8)", "it takes 1 argument by position, and width="},
          {"LocalStorage(A, j)",
           "it takes 1 argument by position, and at=, order=, storage=, name="},
          {"Vectorize(j, lanes=4)", "it has no keyword `lanes`; it takes width="},
          {"Inline(temporary=T)", "it has no keyword `temporary`; it takes no keywords"},
          {"Vectorize(j, width=4, width=4)", "`width` is given twice"},
          {"MapInterchange((j, i))", "`loops` must be names, without parentheses"},
          {"MapInterchange()", "the argument `loops` is missing"},
          {"Parallelize(i, on=thread, threads=())", "`threads` must not be empty"},
          {"Vectorize(j, width=k)", "`width` must be an integer"},
          {"MapInterchange(i, 2)", "`loops` must be names"},
          {"MapInterchange(i, i)", "i is named twice"},
          {"LocalStorage(Z, at=i)", "there is no container named Z; the program has A, B, C"},
          {"LocalStorage(A, at=i, order=())", "`order` must not be empty"},
          {"LocalStorage(A, at=i, name=N)", "the name N is taken"},
          {"LocalStorage(A, at=i, storage=disk)", "`storage` must be one of register, stack, heap"},
          {"Layout(A, pad=1)", "A is not a temporary"},
          {"Layout(T, pad=1)", "there is no temporary named T; the program has none"},
      });
}

TEST_CASE("a schedule cannot pass the limits") {
  std::string tilings;
  for (std::size_t count = 0; count < ir::limits::rank; ++count) {
    tilings += "MapTiling(i=2)\n";
  }
  check_refusals(scheduled(matmul(), tilings),
                 {{"MapTiling(i=2)", "i has been tiled 32 times, which is the limit"}});

  ir::Program deep = matmul();
  std::vector<ir::Loop> outer;
  while (outer.size() + 3 < ir::limits::nesting) {
    outer.push_back({fmt::format("t{}", outer.size()), 0, 1});
  }
  deep.body = ir::nest(outer, deep.body, {});
  check_refusals(deep, {{"MapTiling(k=2)", "the nesting of loops would exceed the limit of 200"}});
  deep.body = ir::nest({{"one_more", 0, 1}}, deep.body, {});
  CHECK(loop_named(scheduled(deep, "Unroll(k, by=2)"), "k").schedule.unroll == 2);

  ir::Expr sum = ir::symbol("i");
  while (sum.operations() <= ir::limits::operations / 2) {
    sum = sum + sum;
  }
  ir::Program large = parse("def f(A: int64[N]): pass");
  const ir::Node store(ir::Tasklet{{{ir::memlet("A", ir::Type::Int64, {ir::symbol("i")}), sum}}},
                       {});
  large.body = ir::nest({{"i", 0, ir::symbol("N")}}, {{store}}, {});
  check_refusals(large, {{"Specialize(i, i=4)", "would exceed the limit of 200000 operations"}});
}

TEST_CASE("a step that creates something takes a name for it") {
  const auto scaled = parse(R"(
      def f(A: float64[N], B: float64[N, M], C: float64[N, M]):
          for i, j in map[0:N, 0:M]:
              B[i, j] += 2 * A[i]
              C[i, j] += 3 * A[i])");
  const auto ahead = check_schedule(scaled, "Precompute(j, name=P)");
  CHECK(loop_names(ahead) == "P_0 P2_0 i j");
  CHECK(shape_of(ahead, "P").size() == 1);
  CHECK(loop_names(check_schedule(scaled, "MapFission(i, name=row)")) == "i j row j_2");
  CHECK(loop_names(check_schedule(scaled, "MapFission(i, name=j_2)")) == "i j j_2 j_3");
  check_refusals(scaled, {{"Precompute(j, name=B)", "the name B is taken"},
                          {"MapFission(i, name=j)", "the name j is taken"},
                          {"MapFission(i, name=(a, b))", "one name for each of the 1 new nests"}});
}

TEST_CASE("naming a loop of a library node expands it") {
  const auto program = parse(R"(
      def rows(A: float64[N, M], Y: float64[N]):
          Y[:] = np.sum(A, axis=1))");
  const auto tiled = check_schedule(program, "MapTiling(Y_0=4)");
  CHECK(tiled.scheduled);
  CHECK(loop_named(tiled, "Y_0_tile").step == 4);
}

TEST_CASE("a planner keeps all of a group of steps, or none") {
  transforms::Planner planner(matmul());
  CHECK_FALSE(planner.attempt_all(read("MapTiling(i=4)\nUnroll(j)")));
  CHECK(loop_names(planner.program()) == "i j k");
  CHECK(planner.attempt_all(read("MapTiling(i=4)\nUnroll(i)")));
  CHECK(to_string(planner.result().schedule) == "MapTiling(i=4)\nUnroll(i)\n");
}

TEST_CASE("each step that is listed applies, from its text") {
  const auto program = scheduled(matmul("complex128"), "LocalStorage(B, at=i)");
  const std::string listed = to_string(transforms::applicable(program));
  for (const char* call : {"MapTiling(j=4, k=8)", "MapInterchange(k, j)", "Vectorize(j)",
                           "Unroll(k, by=4)", "Parallelize(j, k)", "ComplexLayout(B_local, planar)",
                           "LocalStorage(A, at=i)", "Layout(B_local, order=(1, 0))"}) {
    CHECK_THAT(listed, says(call));
  }
  for (const transforms::Call& call : read(listed)) {
    check_schedule(program, to_string(call), {{{"N", 5}, {"K", 3}, {"M", 6}}});
  }
}

} // namespace
} // namespace weir::test
