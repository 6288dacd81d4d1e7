#include "transforms/dft/rules/halfcomplex.hpp"

#include "transforms/dft/numbers.hpp"
#include "transforms/dft/rules/real.hpp"

#include <array>

namespace weir::transforms::dft {

using ir::Expr;
using enum Stage::Trait;

namespace {

/// The frequencies whose coefficients are real have pieces of their own.
Pieces by_frequency(const Terms& t, const ir::Write& alone, std::vector<ir::Write> paired) {
  return {{0, 1, {alone}},
          {1, ceil_div(t.n, 2), std::move(paired)},
          {ceil_div(t.n, 2), floor_div(t.n, 2) + 1, {alone}}};
}

Pieces define_parts(const Terms& t) {
  const ir::Write low{t.out(t.k), real(t.in(t.k))};
  return by_frequency(t, low, {low, {t.out(t.n - t.k), imag(t.in(t.k))}});
}

Pieces define_numbers(const Terms& t) {
  return by_frequency(t, {t.out(t.k), t.widened(t.in(t.k))},
                      {{t.out(t.k), complex(t.in(t.k), t.in(t.n - t.k))}});
}

Pieces define_combine(const Terms& t) {
  const Expr z = t.in(t.k);
  return by_frequency(t, {t.out(t.k), real(z)},
                      {{t.out(t.k), real(z) - imag(z)}, {t.out(t.n - t.k), real(z) + imag(z)}});
}

constexpr Stage parts{"parts", WritesReals, define_parts};
constexpr Stage numbers{"numbers", ReadsReals, define_numbers};
constexpr Stage combine{"combine", WritesReals, define_combine};

} // namespace

Pipeline to_halfcomplex(std::int64_t n) {
  return real_forward(n) + Pipeline{{&parts, n}};
}

Pipeline from_halfcomplex(std::int64_t n) {
  return Pipeline{{&numbers, n, n / 2 + 1}} + real_backward(n);
}

Pipeline hartley(std::int64_t n) {
  return real_forward(n) + Pipeline{{&combine, n}};
}

std::span<const Stage* const> halfcomplex_stages() {
  static constexpr std::array all{&parts, &numbers, &combine};
  return all;
}

} // namespace weir::transforms::dft
