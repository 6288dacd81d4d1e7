#include "transforms/dft/rules/reorder.hpp"

#include "transforms/dft/numbers.hpp"
#include "transforms/dft/rules/real.hpp"

#include <array>

namespace weir::transforms::dft {

using ir::Expr;
using enum Stage::Trait;

namespace {

template <bool is_sine>
Expr odd_one(const Expr& x) {
  return is_sine ? -x : x;
}

template <bool is_sine>
Expr frequency(const Terms& t, const Expr& k) {
  return is_sine ? t.n - 1 - k : k;
}

template <bool is_sine>
Pieces define_shuffle(const Terms& t) {
  const ir::Write even{t.out(t.k), t.in(2 * t.k)};
  const ir::Write odd{t.out(t.n - 1 - t.k), odd_one<is_sine>(t.in(2 * t.k + 1))};
  return {{0, floor_div(t.n, 2), {even, odd}}, {floor_div(t.n, 2), ceil_div(t.n, 2), {even}}};
}

template <bool is_sine>
Pieces define_unshuffle(const Terms& t) {
  const ir::Write even{t.out(2 * t.k), t.in(t.k)};
  const ir::Write odd{t.out(2 * t.k + 1), odd_one<is_sine>(t.in(t.n - 1 - t.k))};
  return {{0, floor_div(t.n, 2), {even, odd}}, {floor_div(t.n, 2), ceil_div(t.n, 2), {even}}};
}

template <bool is_sine>
Pieces define_rotate(const Terms& t) {
  const Expr z = t.in(t.k) * t.factor(t.k - 1);
  const Expr low = t.out(frequency<is_sine>(t, t.k));
  const Expr high = t.out(frequency<is_sine>(t, t.n - t.k));
  return {{0, 1, {{low, scaled(real(t.in(t.k)), 2)}}},
          {1, ceil_div(t.n, 2), {{low, real(z)}, {high, -imag(z)}}},
          {ceil_div(t.n, 2), floor_div(t.n, 2) + 1, {{low, real(z)}}}};
}

template <bool is_sine>
Pieces define_unrotate(const Terms& t) {
  const Expr low = t.in(frequency<is_sine>(t, t.k));
  const Expr high = t.in(frequency<is_sine>(t, t.n - t.k));
  return {{0, 1, {{t.out(t.k), t.widened(low)}}},
          {1, floor_div(t.n, 2) + 1, {{t.out(t.k), complex(low, -high) * t.factor(t.k - 1)}}}};
}

template <bool is_sine>
constexpr Stage shuffle{"shuffle", ReadsReals | WritesReals, define_shuffle<is_sine>};
template <bool is_sine>
constexpr Stage unshuffle{"unshuffle", ReadsReals | WritesReals, define_unshuffle<is_sine>};
template <bool is_sine>
constexpr Stage rotate{"rotate", WritesReals, define_rotate<is_sine>};
template <bool is_sine>
constexpr Stage unrotate{"unrotate", ReadsReals, define_unrotate<is_sine>};

} // namespace

Pipeline type_2(std::int64_t n, bool is_sine) {
  return Pipeline{{is_sine ? &shuffle<true> : &shuffle<false>, n}} + real_forward(n) +
         Pipeline{{is_sine ? &rotate<true> : &rotate<false>, n, n, n, {n / 2, 4 * n, {1, 1}, 2}}};
}

Pipeline type_3(std::int64_t n, bool is_sine) {
  return Pipeline{{is_sine ? &unrotate<true> : &unrotate<false>,
                   n,
                   n / 2 + 1,
                   n,
                   {n / 2, 4 * n, {-1, -1}}}} +
         real_backward(n) + Pipeline{{is_sine ? &unshuffle<true> : &unshuffle<false>, n}};
}

std::span<const Stage* const> reorder_stages() {
  static constexpr std::array all{&shuffle<false>,  &shuffle<true>, &unshuffle<false>,
                                  &unshuffle<true>, &rotate<false>, &rotate<true>,
                                  &unrotate<false>, &unrotate<true>};
  return all;
}

} // namespace weir::transforms::dft
