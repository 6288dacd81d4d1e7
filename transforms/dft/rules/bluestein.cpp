#include "transforms/dft/rules/bluestein.hpp"

#include "transforms/dft/numbers.hpp"

#include <array>

namespace weir::transforms::dft {

using ir::Expr;
using enum Stage::Trait;

namespace {

Pieces define_pad(const Terms& t) {
  return {{0, t.n, {{t.out(t.k), t.in(t.k) * t.factor(t.k)}}},
          {t.n, t.m, {{t.out(t.k), ir::constant(0, t.output)}}}};
}

/// The two conjugates make a backward transform of the forward one between them.
Pieces define_filter(const Terms& t) {
  return {{0, t.m, {{t.out(t.k), conj(t.in(t.k) * t.factor(t.k))}}}};
}

Pieces define_unpad(const Terms& t) {
  return {{0, t.n, {{t.out(t.k), conj(t.in(t.k)) * t.factor(t.k)}}}};
}

constexpr Stage pad{"pad", Pulls, define_pad};
constexpr Stage filter{"filter", Pushes | Overwrites, define_filter};
constexpr Stage unpad{"unpad", Pushes, define_unpad};

} // namespace

Pipeline bluestein(std::int64_t n, std::int64_t m, int sign) {
  const Factors chirp{n, 2 * n, {0, 0, -sign}};
  const Factors response{m, 2 * n, {0, 0, sign}, 1, Factors::Form::Mirrored};
  return {{&pad, n, m, m, chirp},
          complex_transform(m, -1),
          {&filter, n, m, m, response},
          complex_transform(m, -1),
          {&unpad, n, n, m, chirp}};
}

std::span<const Stage* const> bluestein_stages() {
  static constexpr std::array all{&pad, &filter, &unpad};
  return all;
}

} // namespace weir::transforms::dft
