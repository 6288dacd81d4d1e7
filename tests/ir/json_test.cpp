#include "ir/format/json.hpp"
#include "ir/limits.hpp"
#include "ir/validate.hpp"
#include "tests/support/kernel.hpp"

#include <fmt/format.h>

namespace weir::test {
namespace {

/// Written by hand, since the cases below damage it in ways that no kernel could.
constexpr std::string_view handwritten = R"json({
  "format": "weir-graph", "version": 1, "name": "f", "sizes": ["N"],
  "parameters": [
    {"name": "A", "type": "float64", "shape": ["N"]},
    {"name": "B", "type": "float64", "shape": ["N"]},
    {"name": "n", "type": "int64", "shape": [], "by_value": true}],
  "requirements": [{"condition": "n < 10", "message": "n is too large"}],
  "constants": [{"name": "W", "type": "float64", "shape": ["N + 1"]}],
  "setup": {"nodes": [{"kind": "for", "index": "w", "begin": "0", "end": "N + 1", "body": {"nodes": [
    {"kind": "tasklet", "writes": [{"target": "W[w]", "value": "float64(w)"}]}]}}]},
  "body": {
    "locals": [{"name": "T", "type": "float64", "shape": ["N", "2"]}],
    "nodes": [{"kind": "region", "label": "done", "body": {"nodes": [
      {"kind": "if", "condition": "n == 0", "then": {"nodes": [{"kind": "exit", "label": "done"}]}},
      {"kind": "state", "nodes": [
        {"kind": "library", "operation": "Copy", "definition": {"nodes": [
          {"kind": "map", "parameters": [{"index": "c", "begin": "0", "end": "N"}], "body": {"nodes": [
            {"kind": "tasklet", "writes": [{"target": "T[c, 0]", "value": "A[c]"}]}]}}]}},
        {"kind": "map", "parameters": [{"index": "i", "begin": "0", "end": "N"}], "body": {"nodes": [
          {"kind": "tasklet", "writes": [
            {"target": "B[i]", "value": "T[i, 0] * W[i]", "wcr": "lambda a, b: a + b"}]}]}}]}]}}]}
})json";

ir::Program load(std::string_view text) {
  return ir::from_json({"g.json", std::string(text)});
}

std::string edited(std::string_view from, std::string_view to) {
  std::string text(handwritten);
  REQUIRE(text.find(from) != std::string::npos);
  return text.replace(text.find(from), from.size(), to);
}

struct Damage {
  std::string from;
  std::string to;
  std::string message;
};

void check_refusals(const std::vector<Damage>& cases) {
  for (const auto& [from, to, message] : cases) {
    INFO(from << " becomes " << to);
    try {
      load(edited(from, to));
      FAIL_CHECK("it loads");
    } catch (const ir::InputError& error) {
      CHECK_THAT(error.what(), says(message) && says("g.json"));
    }
  }
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  while (times-- > 0) {
    result += text;
  }
  return result;
}

} // namespace

TEST_CASE("a handwritten graph runs") {
  const ir::Program program = load(handwritten);
  CHECK(run(program, {{"A", {5, 6, 7}}, {"B", {1, 1, 1}}, {"n", 1}})["B"] == Numbers{1, 7, 15});
  CHECK(run(program, {{"A", {5, 6, 7}}, {"B", {1, 1, 1}}, {"n", 0}})["B"] == Numbers{1, 1, 1});
  CHECK_THROWS_WITH(run(program, {{"A", {5}}, {"n", 12}}), says("n is too large (n = 12)"));
  CHECK(to_json(load(to_json(program))) == to_json(program));
}

TEST_CASE("a saved kernel keeps its schedule, its results and the places of its errors") {
  const ir::Program program =
      scheduled(parse(R"(
      def gather(A: weir.planar(complex64[N]), P: weir.strided(int32[M]), ω: float32):
          T = np.empty((M, 2), dtype=complex64)
          for i, j in map[0:M, 0:2]:
              T[i, j] = A[P[i]] * ω
          return np.sum(T, axis=1), M)"),
                "Layout(T, order=(1, 0), pad=3)\nUnroll(j)\nMapTiling(i=4)");
  const std::string saved = to_json(program);
  const ir::Program loaded = load(saved);
  CHECK(to_json(loaded) == saved);
  CHECK(to_string(loaded) == to_string(program));
  CHECK(to_json(load(inspect_json(program))) == saved);
  const Outcome outcome = run(loaded, {{"A", {1, 2}}, {"P", {-1, 0}}, {"ω", 3}});
  CHECK(complex_numbers(outcome.results[0]) == ComplexNumbers{12, 6});
  CHECK_THROWS_WITH(run(loaded, {{"A", {1, 2}}, {"P", {2}}, {"ω", 3}}),
                    says("kernel.py:4:") && says("T[i, j] = A[P[i]] * ω"));
}

TEST_CASE("damaged JSON is refused with its place") {
  check_refusals({
      {R"("sizes": ["N"],)", R"("sizes": ["N"] ])", "g.json:2:69: error: invalid JSON"},
      {R"("version": 1)", R"("version": 1e999)", "invalid JSON: number overflow"},
      {R"("version": 1)", R"("version": 2, "new": 0)", "/version: version 2 is newer"},
      {"weir-graph", "sdfg", "not a Weir graph"},
      {R"("name": "f",)", "", "/name: this member is missing"},
      {R"(["N"],)", R"("N",)", "/sizes: expected an array"},
      {R"("wcr")", R"("wrc")", R"(/nodes/0/writes/0: unknown member "wrc")"},
      {R"("int64")", R"("int65")", "/parameters/2/type: expected an element type"},
      {R"("by_value": true)", R"("by_value": 1)", "/parameters/2/by_value: expected true or false"},
      {R"("kind": "exit")", R"("kind": "goto")", "/then/nodes/0/kind: expected one of tasklet"},
      {R"("index": "i",)", R"("index": "i", "step": 0,)",
       "/step: expected an integer of at least 1"},
      {R"("index": "i",)", R"("index": "i", "location": "x",)", R"(expected "line:column")"},
      {"T[i, 0] * W[i]", "T[i, 0] * ", "/writes/0/value: invalid syntax"},
      {"T[i, 0] * W[i]", "T[i, 0] * V[i]", "V is not declared\nT[i, 0] * V[i]\n          ^"},
      {"lambda a, b: a + b", "lambda a, b: a + A[0]", "/wcr: A is not declared"},
      {R"({"kind": "library")", R"({"kind": "exit", "label": "done"}, {"kind": "library")",
       "a state holds no control flow"},
  });
  for (std::size_t length = 0; length < handwritten.size(); length += 7) {
    CHECK_THROWS_WITH(load(handwritten.substr(0, length)), says("invalid JSON"));
  }
}

TEST_CASE("an invalid graph is refused") {
  const std::string temporary = R"("shape": ["N", "2"])";
  const std::string loop = R"("index": "w",)";
  const std::string update = R"({"target": "B[i]",)";
  check_refusals({
      {R"("name": "f")", R"("name": "f(){}")", "is not an identifier"},
      {R"("label": "done", "body")", R"("label": "if", "body")", R"("if" is not an identifier)"},
      {R"("label": "done", "body")", R"("label": "w", "body")", "w is declared twice"},
      {"W[i]", "W[c]", "c is not in scope"},
      {"float64(w)", "A[0]", "the setup sees only sizes and constants"},
      {"B[i]", "W[i]", "W is a constant"},
      {"B[i]", "float64(i)", "target must be an element"},
      {"T[i, 0]", "T[i]", "T has rank 2, not 1"},
      {R"("value": "A[c]")", R"("value": "c")", "written to T must have type float64, not int64"},
      {"n == 0", "n", "a condition must have type bool"},
      {"n < 10", "A[0] < 1.0", "a requirement may use only symbols"},
      {R"("c", "begin": "0")", R"x("c", "begin": "int64(A[0])")x", "bound may use only symbols"},
      {"a + b", "a < b", "the WCR of B must give a float64"},
      {R"("exit", "label": "done")", R"("exit", "label": "N")", "N is not a label"},
      {R"({"kind": "tasklet", "writes": [
            )" +
           update,
       R"({"kind": "exit", "label": "done"}, {"kind": "tasklet", "writes": [)" + update,
       "the exit to done leaves a map"},
      {R"("Copy")", R"("Reduce")", "a Reduce is a nest of maps that stores"},
      {R"("A[c]")", R"("A[c]", "wcr": "lambda a, b: a + b")", "a Copy is one nest"},
      {loop, loop + R"("schedule": {"placement": "parallel"},)", "w is not a map"},
      {R"("index": "i",)", R"("index": "i", "schedule": {"width": 3},)", "a power of two"},
      {temporary, temporary + R"(, "storage": "register")", "T needs a constant shape"},
      {temporary, temporary + R"(, "layout": {"order": [1, 1]})", "not a permutation"},
      {temporary, temporary + R"(, "layout": {"complex": "planar"})", "T is not complex"},
      {temporary, temporary + R"(, "layout": {"strided": true})", "T is not an array parameter"},
      {R"("shape": ["N"])", R"("shape": ["N"], "layout": {"pad": 1})", "the caller provides A"},
      {R"("shape": [],)", R"("shape": ["1"],)", "n is passed by value"},
  });
}

TEST_CASE("a graph that no GPU could run is refused") {
  const std::string temporary = R"("shape": ["N", "2"])";
  const std::string map = R"({"index": "i", "begin": "0", "end": "N"}], "body": {)";
  const auto placed = [&](const std::string& outer, const std::string& inner) {
    return fmt::format(R"({{"index": "o", "begin": "0", "end": "1", "schedule": {{{}}}}},
                          {{"schedule": {{{}}}, {})",
                       outer, inner, map.substr(1));
  };
  const std::string thread = R"("placement": "thread")";
  const std::string many = thread + R"(, "threads": 33)";
  CHECK_THAT(to_json(load(edited(map, placed(R"("placement": "block")", many)))),
             says(R"("threads": 33)"));
  check_refusals({
      {map, placed(thread, R"("placement": "block")"), "i would run on blocks inside o"},
      {map, placed(thread, R"("placement": "parallel")"), "i would run on blocks inside o"},
      {map, placed(many, many), "exceed the limit of 1024 threads"},
      {map, placed("", R"("threads": 4)"), "only if it is positive and its placement is thread"},
      {map, placed("", thread + R"(, "threads": 0)"), "/threads: expected an integer"},
      {map,
       placed("", thread) +
           R"("locals": [{"name": "S", "type": "int8", "shape": ["4"], "storage": "shared"}],)",
       "each thread of i would need its own S"},
      {R"("index": "w",)", R"("index": "w", "schedule": {"placement": "block"},)",
       "w is not a map"},
      {temporary, temporary + R"(, "storage": "shared")", "constant shape to be in shared memory"},
      {temporary, R"("shape": ["2000", "2"], "storage": "double_shared")",
       "T exceeds the limit of 49152 bytes"},
      {R"(["N + 1"])", R"(["4"], "storage": "shared")", "W is a constant, so it cannot be in"},
  });
}

TEST_CASE("a loaded graph is made safe") {
  check_refusals({{"T[c, 0]", "T[0, 0]", "T[0, 0]"}, {"W[w]", "W[N + 1]", "out of range"}});
  const ir::Program gathers = load(edited("W[i]", "W[int64(A[i])]"));
  CHECK(run(gathers, {{"A", {2, 1}}, {"n", 1}})["B"] == Numbers{4, 1});
  CHECK_THROWS_WITH(run(gathers, {{"A", {3, 1}}, {"n", 1}}), says("out of range for axis 0 of W"));
}

TEST_CASE("a graph past a limit is refused by its name") {
  const std::string exit = R"({"kind": "exit", "label": "done"})";
  const auto nested = [&](std::size_t depth) {
    return repeated(R"({"kind": "if", "condition": "n < 0", "then": {"nodes": [)", depth) + exit +
           repeated("]}}", depth);
  };
  check_refusals({
      {exit, nested(ir::graph_nesting), "nesting exceeds the limit of 200"},
      {exit, repeated("[", 1'000'000), "nesting exceeds the limit of 200"},
      {R"("N", "2")", R"("N", "2")" + repeated(R"(, "1")", 31),
       "rank of T exceeds the limit of 32"},
      {R"("index": "w",)", R"("index": "w", "schedule": {"unroll": 100000},)",
       "limit of 200000 operations after unrolling"},
      {exit, std::string(ir::limits::json_bytes, ' '), "limit of 64 MiB"},
  });

  ir::Program program = load(handwritten);
  ir::Expr doubled = ir::symbol("n");
  for (int level = 0; level < 100; ++level) {
    doubled = doubled + doubled;
  }
  program.requirements.push_back({lt(doubled, 0), "a small DAG is a vast tree"});
  CHECK_THROWS_WITH(validate(program), says("limit of 200000 operations"));
}

} // namespace weir::test
