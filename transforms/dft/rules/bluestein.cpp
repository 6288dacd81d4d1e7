#include "transforms/dft/rules/bluestein.hpp"

#include "transforms/dft/numbers.hpp"

#include <array>

namespace weir::transforms::dft {

using ir::Expr;
using enum Stage::Trait;

namespace {

Piece products(const Terms& t, const Expr& count) {
  return {0, count, {{t.out(t.k), t.in(t.k) * t.factor(t.k)}}};
}

Pieces define_pad(const Terms& t) {
  return {products(t, t.n), {t.n, t.m, {{t.out(t.k), ir::constant(0, t.output)}}}};
}

Pieces define_multiply(const Terms& t) {
  return {products(t, t.m)};
}

constexpr Stage pad{"pad", Pulls, define_pad};
constexpr Stage multiply{"multiply", Pushes, define_multiply};

} // namespace

Pipeline bluestein(std::int64_t n, std::int64_t m, int sign) {
  const Factors chirp{n, 2 * n, {0, 0, -sign}};
  const Factors filter{m, 2 * n, {0, 0, sign}, 1, Factors::Form::Mirrored};
  return {{&pad, n, m, m, chirp},
          complex_transform(m, -1),
          {&multiply, n, m, m, filter},
          complex_transform(m, 1),
          {&multiply, n, n, n, chirp}};
}

std::span<const Stage* const> bluestein_stages() {
  static constexpr std::array all{&pad, &multiply};
  return all;
}

} // namespace weir::transforms::dft
