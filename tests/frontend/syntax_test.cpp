#include "ir/limits.hpp"
#include "tests/support/kernel.hpp"

#include <fmt/format.h>

#include <cmath>

namespace weir::test {
namespace {

ir::Program parse_exactly(std::string text) {
  return frontend::parse({"kernel.py", std::move(text)});
}

double value_of(std::string_view expression) {
  return run(parse(fmt::format("def f():\n  return {}", expression))).result().at(0);
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string result;
  for (std::size_t i = 0; i < count; ++i) {
    result += fmt::format(fmt::runtime(text), i, i + 1);
  }
  return result;
}

TEST_CASE("numbers and operators read as in Python") {
  const auto [expression, expected] = GENERATE(table<std::string, double>({
      {"0x_fF + 0o17 + 0b101 + 1_000 + 00", 1275},
      {".5 + 5. + 1e2 + 2.5E-1 + 01.0", 106.75},
      {"(2J * 1.5j).real", -3},
      {"1e-999", 0},
      {"-2 ** 2", -4},
      {"2 ** 3 ** 2", 512},
      {"2 ** -1", 0.5},
      {"10 - 3 - 2 * 2 // 3", 6},
      {"1 | 6 ^ 3 & 2 << 1", 7},
      {"not 1 == 2 and 3 > 2 >= 2", 1},
      {"1if 0else 2 if 1 else 3", 2},
      {"~5 + --1", -5},
      {"-9223372036854775808 // 2 ** 62", -2},
      {"(1 +\n 2) + \\\n 3  # six", 6},
  }));
  CAPTURE(expression);
  CHECK(value_of(expression) == expected);
  CHECK(std::isinf(value_of("1e999")));
}

TEST_CASE("a file may have a BOM, CRLF, tabs and Unicode names") {
  const auto program =
      parse_exactly("\xEF\xBB\xBF"
                    "def f(ω: float64):\r\n\tﬁ = ω * 2\r\n\r\n\ta = 1; return fi + a");
  CHECK(run(program, {{"ω", 2}}).result() == Numbers{5});
}

TEST_CASE("code that the entry does not reach is skipped") {
  const auto program = parse(R"py(
      """A docstring with 'quotes' and "more"."""
      from __future__ import annotations
      import os.path, sys as system
      from . import (a, b as c,)
      TABLE = {k: [v for v in range(k) if v] for k in {1, 2}}
      match = lambda x, *y, z=1: (yield)
      type Alias = int

      @dataclass(frozen=True)
      class Point(Base, metaclass=Meta):
          async def move(self, /, *args: int, **more) -> "Point":
              async with lock as held, other:
                  await self.step(*args, **more)

      def unused(x):
          global TABLE
          try:
              del x[0], x.y
          except (KeyError, OSError) as error:
              raise ValueError(f"{x["key"]!r:'>{width}} {{}}" rb'\'') from error
          else:
              first, *rest = x
          finally:
              print(n := 1, 10 ** 30, 100000000000000000000000)
          match x:
              case [1, *_] | {"a": 2} if x is not None:
                  pass
              case _: return

      @weir.program
      def f():
          return 3

      if __name__ == "__main__":
          with open("f") as f:
              unused(f))py");
  CHECK(run(program).result() == Numbers{3});
}

TEST_CASE("a syntax error has its place, its line and a caret") {
  CHECK_THROWS_WITH(
      parse_exactly("def f(é):\n  return é + * 2\n"),
      says("kernel.py:2:14: error: invalid syntax: expected an expression, found '*'"));
  const auto [source, message] = GENERATE(table<std::string, std::string>({
      {"def f()\n  pass", "1:8: error: invalid syntax: expected ':', found the end of the line"},
      {"def f():\npass", "2:1: error: invalid syntax: expected an indented block"},
      {"def f():\n  x = 1\n    y = 2", "3:5: error: unexpected indentation"},
      {"def f():\n    x = 1\n  y = 2", "3:3: error: this indentation matches no enclosing block"},
      {"def f():\n\tx = 1\n        y = 2", "inconsistent use of tabs and spaces"},
      {"x = (1,\n", "1:5: error: '(' was never closed"},
      {"x = [1)", "')' does not match the opening '['"},
      {"x = 1)", "unmatched ')'"},
      {"x = 'abc\n", "this string is never closed"},
      {"x = f'''{", "this string is never closed"},
      {"x = 012", "invalid number"},
      {"x = 0b12", "invalid number"},
      {"x = 1_", "invalid number"},
      {"x = 1 $ 2", "invalid character '$', U+0024"},
      {"x = 1 − 2", "invalid character '−', U+2212"},
      {"x = 1\ny = \xFF", "2:5: error: the text is not valid UTF-8"},
      {std::string("x = \0", 5), "the text has a null byte"},
      {"f(x) = 1", "cannot assign to this expression"},
      {"x = A[]", "expected an index"},
      {"", "kernel.py defines no function"},
  }));
  CAPTURE(source);
  CHECK_THROWS_WITH(parse_exactly(source), says(message));
}

TEST_CASE("deep nesting is refused by name") {
  const std::string deep = GENERATE(
      repeated("(", 9000) + "x" + repeated(")", 9000), repeated("-", 9000) + "x",
      repeated("not ", 9000) + "x", repeated("x ** ", 9000) + "x", "x" + repeated(".real", 9000),
      repeated("x if x else ", 9000) + "x", repeated("lambda: ", 9000) + "x",
      repeated("f'{{", 9000), repeated("x < ", 9000) + "x");
  CHECK_THROWS_WITH(parse_exactly("def f(x: float64):\n  return " + deep),
                    says("nesting exceeds the limit of 200"));
}

TEST_CASE("deep chains of calls and of constants are refused by name") {
  CHECK_THROWS_WITH(
      parse_exactly("def f0(): return 1\n" + repeated("def f{1}(): return f{0}()\n", 300)),
      says("nesting exceeds the limit of 200"));
  CHECK_THROWS_WITH(
      parse_exactly("c0 = 1\n" + repeated("c{1} = c{0}\n", 300) + "def f(): return c300"),
      says("nesting exceeds the limit of 200"));
  CHECK_THROWS_WITH(parse_exactly(std::string(ir::limits::source_bytes + 1, '\n')),
                    says("exceeds the limit of 4 MiB"));
}

TEST_CASE("long chains do not nest") {
  const std::string head = "def f(x: float64):\n";
  CHECK(run(parse_exactly(head + "  return x" + repeated(" + x", 3000)), {{"x", 2}}).result() ==
        Numbers{6002});
  CHECK(run(parse_exactly(head + "  return x < 0" + repeated(" or x == {}", 1200)), {{"x", 1100}})
            .result() == Numbers{1});
  const std::string arms = repeated("  elif x == {0}: y = {1}\n", 1200);
  CHECK(run(parse_exactly(head + "  if x < 0: y = 0\n" + arms + "  return y"), {{"x", 1100}})
            .result() == Numbers{1101});
}

TEST_CASE("inlining that explodes is refused") {
  const std::string helpers = repeated("def f{1}(x): return f{0}(x) + f{0}(x)\n", 40);
  CHECK_THROWS_WITH(
      parse_exactly("def f0(x): return x\n" + helpers + "def g(x: float64): return f40(x)"),
      says("exceeds the limit of 200000 operations"));
}

TEST_CASE("a literal with too many items is refused before they are evaluated") {
  const std::string items = repeated("1,", ir::limits::operations);
  CHECK_THROWS_WITH(parse_exactly("def f(): t = (unknown," + items + ")"),
                    says("exceeds the limit of 200000 operations"));
}

TEST_CASE("the passes that settle the types in nested loops do not multiply") {
  const std::string start = GENERATE("0", "np.zeros(1, int8)");
  constexpr std::size_t depth = 22;
  std::string source = "def f(A: float32[N]):\n";
  for (std::size_t level = 0; level < depth; ++level) {
    source += fmt::format("{0:{1}}s{2} = {3}\n{0:{1}}for i{2} in range(N):\n", "", level + 1, level,
                          start);
  }
  source += fmt::format("{0:{1}}s{2} = A[0]\n", "", depth + 1, depth);
  for (std::size_t level = depth; level-- > 0;) {
    source += fmt::format("{0:{1}}s{2} = s{2} + s{3}\n", "", level + 2, level, level + 1);
  }
  const Outcome outcome = run(parse_exactly(source + " return s0"), {{"A", {2.5}}});
  CHECK(outcome.result() == Numbers{2.5});
  CHECK(outcome.results.front().type == ir::Type::Float32);
}

TEST_CASE("variables pass by the branches that do not mention them") {
  const auto program =
      parse_exactly("def f(A: float64[N]):\n  s = 0\n" +
                    repeated("  x{0} = A[0] * {0}\n  if x{0} > 9: x{0} = 1\n", 3000) +
                    repeated("  s += x{0}\n", 3000) + "  return s");
  CHECK(run(program, {{"A", {1}}}).result() == Numbers{45 + 2990});
}

} // namespace
} // namespace weir::test
