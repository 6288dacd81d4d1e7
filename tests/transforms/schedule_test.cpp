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
}

TEST_CASE("wrong arguments are refused") {
  check_refusals(
      matmul(),
      {
          {"Tile(i=4)", "there is no step named Tile; the steps are "},
          {"Auto(i)", "it takes no arguments"},
          {"Vectorize()", "the argument `loop` is missing"},
          {"Vectorize(4)", "`loop` must be a name"},
          {"Vectorize(j, 4, 4)", "it takes at most 2 arguments"},
          {"Vectorize(j, lanes=4)", "it has no argument `lanes`; it takes loop, width"},
          {"Vectorize(j, 4, width=4)", "`width` is given twice"},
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
