#include "transforms/dft/rules/symmetric.hpp"

#include "transforms/dft/numbers.hpp"
#include "transforms/dft/rules/real.hpp"

#include <array>

namespace weir::transforms::dft {

using ir::Expr;
using enum Stage::Trait;

namespace {

Pieces define_extend_even(const Terms& t) {
  const Expr x = t.in(t.k);
  return {{0, 1, {{t.out(t.k), x}, {t.out(t.n - 1 - t.k), t.in(t.n - 1 - t.k)}}},
          {1, t.n - 1, {{t.out(t.k), x}, {t.out(t.m - t.k), x}}}};
}

Pieces define_extend_odd(const Terms& t) {
  const Expr x = t.in(t.k);
  const Expr zero = ir::constant(0, t.output);
  return {{0, 1, {{t.out(t.k), zero}, {t.out(t.n + 1 + t.k), zero}}},
          {0, t.n, {{t.out(t.k + 1), x}, {t.out(t.m - 1 - t.k), -x}}}};
}

Pieces define_cosines(const Terms& t) {
  return {{0, t.n, {{t.out(t.k), real(t.in(t.k))}}}};
}

Pieces define_sines(const Terms& t) {
  return {{1, t.n + 1, {{t.out(t.k - 1), -imag(t.in(t.k))}}}};
}

constexpr Stage extend_even{"extend_even", ReadsReals | WritesReals, define_extend_even};
constexpr Stage extend_odd{"extend_odd", ReadsReals | WritesReals, define_extend_odd};
constexpr Stage cosines{"cosines", WritesReals | Pushes, define_cosines};
constexpr Stage sines{"sines", WritesReals | Pushes, define_sines};

} // namespace

Pipeline type_1(std::int64_t n, bool is_sine) {
  const std::int64_t m = 2 * (is_sine ? n + 1 : n - 1);
  return Pipeline{{is_sine ? &extend_odd : &extend_even, n, m, m}} + real_forward(m) +
         Pipeline{{is_sine ? &sines : &cosines, n}};
}

std::span<const Stage* const> symmetric_stages() {
  static constexpr std::array all{&extend_even, &extend_odd, &cosines, &sines};
  return all;
}

} // namespace weir::transforms::dft
