#include "transforms/dft/rules/rader.hpp"

#include "transforms/dft/numbers.hpp"

#include <array>

namespace weir::transforms::dft {

using ir::Expr;
using enum Stage::Trait;

namespace {

Pieces define_gather(const Terms& t) {
  return {{0, 1, {{t.side(t.k), t.in(t.k)}}}, {0, t.m, {{t.out(t.k), t.in(t.order(t.k))}}}};
}

Pieces define_convolve(const Terms& t) {
  return {{0, 1, {{t.side(t.k + 1), t.in(t.k)}}},
          {0, t.m, {{t.out(t.k), t.in(t.k) * t.factor(t.k)}}}};
}

/// A scale must be its weight, since the side passes the transforms by.
Pieces define_scatter(const Terms& t) {
  const Expr weight = t.widened(t.weight);
  return {{0, t.m, {{t.out(t.order(t.k)), (t.in(t.k) + t.side(0)) * weight}}},
          {0, 1, {{t.out(t.k), (t.side(t.k) + t.side(t.k + 1)) * weight}}}};
}

constexpr Stage gather{"gather", Permutes | Pulls, define_gather};
constexpr Stage convolve{"convolve", Permutes | Pushes | Overwrites, define_convolve};
constexpr Stage scatter{"scatter", Permutes | Pushes, define_scatter};

} // namespace

Pipeline rader(std::int64_t n, int sign) {
  const std::int64_t m = n - 1;
  return {{&gather, n, m, m},
          complex_transform(m, -1),
          {&convolve, n, m, m, {m, n, {0, -sign}, 1, Factors::Form::Permuted}},
          complex_transform(m, -1),
          {&scatter, n, n, m}};
}

std::span<const Stage* const> rader_stages() {
  static constexpr std::array all{&gather, &convolve, &scatter};
  return all;
}

} // namespace weir::transforms::dft
