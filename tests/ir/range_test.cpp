#include "ir/range.hpp"
#include "ir/simplify.hpp"
#include "tests/support/catch.hpp"

#include <array>
#include <random>

namespace weir::test {
namespace {

using ir::Expr;
using ir::Op;
using ir::symbol;

Expr random_index(std::mt19937& random, int depth) {
  static constexpr std::array ops{Op::Add, Op::Sub, Op::Sub, Op::Mul,      Op::Min, Op::Max,
                                  Op::Min, Op::Max, Op::Mod, Op::FloorDiv, Op::Neg, Op::Abs};
  if (depth == 0) {
    const std::array leaves{symbol("i"), symbol("j"), symbol("K"),
                            Expr(static_cast<std::int64_t>(random() % 9) - 4)};
    return leaves.at(random() % leaves.size());
  }
  const Op op = ops.at(random() % ops.size());
  std::vector operands{random_index(random, depth - 1)};
  if (op != Op::Neg && op != Op::Abs) {
    operands.push_back(random_index(random, static_cast<int>(random() % 2) * (depth - 1)));
  }
  return ir::apply(op, operands);
}

std::int64_t value_of(const Expr& expr, const ir::Substitution& values) {
  return ir::simplify(ir::substitute(expr, values)).as_integer().value();
}

} // namespace

TEST_CASE("a range holds every value of its expression") {
  const std::array loops{ir::Loop{"i", -3, 4}, ir::Loop{"j", symbol("i") - 1, 3}};
  std::mt19937 random(1);
  int bounded = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const Expr expr = random_index(random, 3);
    const std::int64_t k = trial % 7 - 3;
    CAPTURE(ir::to_string(expr), k);
    const ir::Range range = ir::range_of(expr, loops);
    bounded += range.least && range.most ? 1 : 0;
    const std::int64_t least = range.least ? value_of(*range.least, {{"K", k}}) : INT64_MIN;
    const std::int64_t most = range.most ? value_of(*range.most, {{"K", k}}) : INT64_MAX;
    for (std::int64_t i = -3; i < 4; ++i) {
      for (std::int64_t j = i - 1; j < 3; ++j) {
        const std::int64_t value = value_of(expr, {{"i", i}, {"j", j}, {"K", k}});
        REQUIRE(std::clamp(value, least, most) == value);
      }
    }
  }
  CHECK(bounded > 1500);
}

TEST_CASE("nested absolute values have a range of their own size") {
  Expr nested = symbol("i");
  for (int level = 0; level < 60; ++level) {
    nested = ir::apply(Op::Abs, {nested - 1});
  }
  const ir::Range range = ir::range_of(nested, "i", {0, symbol("N")});
  CHECK(range.least == Expr(0));
  CHECK(range.most.value().size() < 1000);
  CHECK(value_of(range.most.value(), {{"N", 100}}) == 40);
}

TEST_CASE("the width of a band does not grow with its length") {
  const Expr i = symbol("i");
  const Expr width =
      ir::minimum(i + symbol("K") + 1, symbol("N")) - ir::maximum(i - symbol("K"), 0);
  const Expr most = ir::range_of(width, std::array{ir::Loop{"i", 0, symbol("N")}}).most.value();
  CHECK(value_of(most, {{"K", 3}, {"N", 1000}}) == 7);
  CHECK(value_of(most, {{"K", 3}, {"N", 5}}) == 5);
}

} // namespace weir::test
