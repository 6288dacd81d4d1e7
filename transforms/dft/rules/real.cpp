#include "transforms/dft/rules/real.hpp"

#include "transforms/dft/numbers.hpp"

#include <array>

namespace weir::transforms::dft {

using ir::Expr;
using enum Stage::Trait;

namespace {

Pieces define_pack(const Terms& t) {
  return {{0, t.m, {{t.out(t.k), complex(t.in(2 * t.k), t.in(2 * t.k + 1))}}}};
}

Pieces define_unpack(const Terms& t) {
  return {{0, t.m, {{t.out(2 * t.k), real(t.in(t.k))}, {t.out(2 * t.k + 1), imag(t.in(t.k))}}}};
}

Pieces define_widen(const Terms& t) {
  return {{0, t.n, {{t.out(t.k), t.widened(t.in(t.k))}}}};
}

Pieces define_narrow(const Terms& t) {
  return {{0, t.n, {{t.out(t.k), real(t.in(t.k))}}}};
}

Pieces define_truncate(const Terms& t) {
  return {{0, floor_div(t.n, 2) + 1, {{t.out(t.k), t.in(t.k)}}}};
}

Pieces define_mirror(const Terms& t) {
  return {
      {0, 1, {{t.out(t.k), t.widened(real(t.in(t.k)))}}},
      {1, floor_div(t.n, 2) + 1, {{t.out(t.k), t.in(t.k)}, {t.out(t.n - t.k), conj(t.in(t.k))}}}};
}

/// The pieces of both directions past k = 0: k with m - k, and then the middle, if there is one.
Pieces with_pairs(const Terms& t, Piece first, double scale) {
  const Expr a = t.in(t.k);
  const Expr b = conj(t.in(t.m - t.k));
  const Expr even = scaled(a + b, scale);
  const Expr odd = (a - b) * t.factor(t.k - 1);
  const Expr middle = ceil_div(t.m, 2);
  return {std::move(first),
          {1, middle, {{t.out(t.k), even + odd}, {t.out(t.m - t.k), conj(even - odd)}}},
          {middle, floor_div(t.m, 2) + 1, {{t.out(t.k), scaled(conj(a), 2 * scale)}}}};
}

Pieces define_split(const Terms& t) {
  const Expr z = t.in(t.k);
  return with_pairs(t,
                    {0,
                     1,
                     {{t.out(t.k), t.widened(real(z) + imag(z))},
                      {t.out(t.m - t.k), t.widened(real(z) - imag(z))}}},
                    0.5);
}

Pieces define_merge(const Terms& t) {
  const Expr first = real(t.in(t.k));
  const Expr last = real(t.in(t.m - t.k));
  return with_pairs(t, {0, 1, {{t.out(t.k), complex(first + last, first - last)}}}, 1);
}

constexpr Stage pack{"pack", ReadsReals | Pulls, define_pack};
constexpr Stage unpack{"unpack", WritesReals | Pushes, define_unpack};
constexpr Stage widen{"widen", ReadsReals | Pulls, define_widen};
constexpr Stage narrow{"narrow", WritesReals | Pushes, define_narrow};
constexpr Stage truncate{"truncate", Pushes, define_truncate};
constexpr Stage mirror{"mirror", 0, define_mirror};
constexpr Stage split{"split", Overwrites, define_split};
constexpr Stage merge{"merge", Overwrites, define_merge};

} // namespace

Pipeline real_forward(std::int64_t n) {
  const std::int64_t m = n / 2;
  if (n % 2 == 1) {
    return {{&widen, n}, complex_transform(n, -1), {&truncate, n, m + 1}};
  }
  return {{&pack, n, m, m},
          complex_transform(m, -1),
          {&split, n, m + 1, m, {m / 2, n, {1, 1}, {0, -0.5}}}};
}

Pipeline real_backward(std::int64_t n) {
  const std::int64_t m = n / 2;
  if (n % 2 == 1) {
    return {{&mirror, n}, complex_transform(n, 1), {&narrow, n}};
  }
  return {
      {&merge, n, m, m, {m / 2, n, {-1, -1}, {0, 1}}}, complex_transform(m, 1), {&unpack, n, n, m}};
}

Home in_pairs(const Home& reals) {
  const auto put = [reals](const Expr& k, const Expr& z) {
    Store both = reals.put(2 * k, real(z));
    std::ranges::move(reals.put(2 * k + 1, imag(z)).writes, std::back_inserter(both.writes));
    return both;
  };
  return {[reals](const Expr& k) { return complex(reals.at(2 * k), reals.at(2 * k + 1)); }, put};
}

bool is_packing(const Link& link) {
  return link.stage == &pack || link.stage == &unpack;
}

std::span<const Stage* const> real_stages() {
  static constexpr std::array all{&pack,     &unpack, &widen, &narrow,
                                  &truncate, &mirror, &split, &merge};
  return all;
}

} // namespace weir::transforms::dft
