#include "transforms/dft/rules/quarter_shift.hpp"

#include "transforms/dft/numbers.hpp"

#include <array>

namespace weir::transforms::dft {

using ir::Expr;
using enum Stage::Trait;

namespace {

template <bool is_sine>
Pieces define_fold(const Terms& t) {
  const Expr low = t.in(2 * t.k);
  const Expr high = t.in(t.n - 1 - 2 * t.k);
  const Expr z = is_sine ? complex(high, low) : complex(low, high);
  return {{0, t.m, {{t.out(t.k), z * t.factor(t.k)}}}};
}

template <bool is_sine>
Pieces define_unfold(const Terms& t) {
  const Expr z = t.in(t.k) * t.factor(t.k);
  const Expr high = is_sine ? imag(z) : -imag(z);
  return {{0, t.m, {{t.out(2 * t.k), real(z)}, {t.out(t.n - 1 - 2 * t.k), high}}}};
}

Pieces define_shift(const Terms& t) {
  return {{0, t.n, {{t.out(t.k), t.widened(t.in(t.k)) * t.factor(t.k)}}},
          {t.n, t.m, {{t.out(t.k), ir::constant(0, t.output)}}}};
}

template <bool is_sine>
Pieces define_unshift(const Terms& t) {
  const Expr z = t.in(t.k) * t.factor(t.k);
  return {{0, t.n, {{t.out(t.k), is_sine ? -imag(z) : real(z)}}}};
}

template <bool is_sine>
constexpr Stage fold{"fold", ReadsReals | Pulls, define_fold<is_sine>};
template <bool is_sine>
constexpr Stage unfold{"unfold", WritesReals | Pushes, define_unfold<is_sine>};
constexpr Stage shift{"shift", ReadsReals | Pulls, define_shift};
template <bool is_sine>
constexpr Stage unshift{"unshift", WritesReals | Pushes, define_unshift<is_sine>};

} // namespace

Pipeline type_4(std::int64_t n, bool is_sine) {
  if (n % 2 == 1) {
    return {{&shift, n, 2 * n, 2 * n, {n, 4 * n, {0, 1}}},
            complex_transform(2 * n, -1),
            {is_sine ? &unshift<true> : &unshift<false>, n, n, n, {n, 8 * n, {1, 2}, 2}}};
  }
  const std::int64_t m = n / 2;
  return {{is_sine ? &fold<true> : &fold<false>, n, m, m, {m, 8 * n, {1, 4}}},
          complex_transform(m, -1),
          {is_sine ? &unfold<true> : &unfold<false>, n, n, m, {m, 2 * n, {0, 1}, 2}}};
}

std::span<const Stage* const> quarter_shift_stages() {
  static constexpr std::array all{&fold<false>, &fold<true>,     &unfold<false>, &unfold<true>,
                                  &shift,       &unshift<false>, &unshift<true>};
  return all;
}

} // namespace weir::transforms::dft
