#include "transforms/dft/rules/bluestein.hpp"

#include "transforms/dft/numbers.hpp"

#include <array>

namespace weir::transforms::dft {

using ir::Expr;
using enum Stage::Trait;

namespace {

Expr chirp(const Terms& t, const Expr& k) {
  return root(t.sign * mod(k * k, 2 * t.n), 2 * t.n);
}

Expr chirp_factor(const Terms& t) {
  return chirp(t, t.k);
}

Piece products(const Terms& t, const Expr& count) {
  return {0, count, {{t.out(t.k), t.in(t.k) * t.factor(t.k)}}};
}

Pieces define_chirp_in(const Terms& t) {
  return {products(t, t.n), {t.n, t.m, {{t.out(t.k), ir::constant(0, t.output)}}}};
}

Pieces define_filter(const Terms& t) {
  return {products(t, t.m)};
}

Expr filter_factor(const Terms& t) {
  const Expr distance = minimum(t.k, t.m - t.k);
  return select(lt(distance, t.n), conj(chirp(t, minimum(distance, t.n))),
                ir::constant(0, ir::Type::Complex128));
}

Pieces define_chirp_out(const Terms& t) {
  return {products(t, t.n)};
}

constexpr Stage chirp_in{"chirp", Pulls, define_chirp_in, chirp_factor};
constexpr Stage filter{"filter", Convolves | Pushes, define_filter, filter_factor};
constexpr Stage chirp_out{"chirp", Pushes, define_chirp_out, chirp_factor};

} // namespace

Pipeline bluestein(std::int64_t n, std::int64_t m, int sign) {
  return {{&chirp_in, n, m, n, m, sign},
          complex_transform(m, -1),
          {&filter, n, m, m, m, sign},
          complex_transform(m, 1),
          {&chirp_out, n, n, n, m, sign}};
}

std::span<const Stage* const> bluestein_stages() {
  static constexpr std::array all{&chirp_in, &filter, &chirp_out};
  return all;
}

} // namespace weir::transforms::dft
