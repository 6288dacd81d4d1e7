// The arithmetic of lengths: factors, generators and roots of unity.
#pragma once

#include "ir/expr.hpp"
#include "ir/integers.hpp"

namespace weir::transforms::dft {

/// Ascending, with repeats.
std::vector<std::int64_t> prime_factors(std::int64_t n);
bool is_prime(std::int64_t n);
/// Ascending.
std::vector<std::int64_t> divisors(std::int64_t n);
std::int64_t product(std::span<const std::int64_t> factors);

// For numbers that are not negative, under the names that expressions use.
constexpr std::int64_t floor_div(std::int64_t n, std::int64_t divisor) {
  return n / divisor;
}
constexpr std::int64_t mod(std::int64_t n, std::int64_t divisor) {
  return n % divisor;
}
using ir::ceil_div;
using ir::round_up;

/// The least number whose powers are all the nonzero residues of a prime below 2**31.
std::int64_t generator(std::int64_t prime);

/// exp(2 pi i k / n), computed in long double and then rounded.
std::complex<double> root(std::int64_t k, std::int64_t n);
/// The same as a formula of type complex128. It reduces the angle to an octant in integers, so its
/// error does not grow with k.
ir::Expr root(const ir::Expr& k, const ir::Expr& n);

// Shorthands for formulas.

inline ir::Expr real(const ir::Expr& z) {
  return apply(ir::Op::Real, {z});
}
inline ir::Expr imag(const ir::Expr& z) {
  return apply(ir::Op::Imag, {z});
}
inline ir::Expr conj(const ir::Expr& z) {
  return apply(ir::Op::Conj, {z});
}
inline ir::Expr complex(const ir::Expr& re, const ir::Expr& im) {
  return apply(ir::Op::Complex, {re, im});
}
inline ir::Expr scaled(const ir::Expr& z, double factor) {
  return factor == 1 ? z : z * ir::constant(factor, z.type());
}
/// z times `sign` i, which takes no arithmetic.
inline ir::Expr turned(const ir::Expr& z, int sign) {
  return sign > 0 ? complex(-imag(z), real(z)) : complex(imag(z), -real(z));
}
inline bool is_zero(const ir::Expr& z) {
  return z.op() == ir::Op::Constant && !z.value().truth();
}

} // namespace weir::transforms::dft
