#include "transforms/dft/numbers.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace weir::transforms::dft {

using ir::Expr;

namespace {

std::int64_t power_modulo(std::int64_t base, std::int64_t exponent, std::int64_t modulus) {
  std::int64_t power = 1;
  for (; exponent > 0; exponent /= 2, base = base * base % modulus) {
    power = exponent % 2 == 1 ? power * base % modulus : power;
  }
  return power;
}

} // namespace

std::vector<std::int64_t> prime_factors(std::int64_t n) {
  std::vector<std::int64_t> factors;
  for (std::int64_t trial = 2; trial * trial <= n; trial += trial == 2 ? 1 : 2) {
    for (; n % trial == 0; n /= trial) {
      factors.push_back(trial);
    }
  }
  if (n > 1) {
    factors.push_back(n);
  }
  return factors;
}

bool is_prime(std::int64_t n) {
  return prime_factors(n).size() == 1;
}

std::vector<std::int64_t> divisors(std::int64_t n) {
  std::vector<std::int64_t> all{1};
  std::int64_t previous = 0;
  std::size_t first_new = 0;
  for (const std::int64_t prime : prime_factors(n)) {
    const std::size_t count = all.size();
    for (std::size_t i = prime == previous ? first_new : 0; i < count; ++i) {
      all.push_back(all[i] * prime);
    }
    previous = prime;
    first_new = count;
  }
  std::ranges::sort(all);
  return all;
}

std::int64_t product(std::span<const std::int64_t> factors) {
  return std::reduce(factors.begin(), factors.end(), std::int64_t{1}, std::multiplies{});
}

std::int64_t generator(std::int64_t prime) {
  const std::vector<std::int64_t> factors = prime_factors(prime - 1);
  for (std::int64_t candidate = 1;; ++candidate) {
    const auto falls_short = [&](std::int64_t factor) {
      return power_modulo(candidate, (prime - 1) / factor, prime) == 1;
    };
    if (std::ranges::none_of(factors, falls_short)) {
      return candidate;
    }
  }
}

std::complex<double> root(std::int64_t k, std::int64_t n) {
  const long double angle = 2 * std::numbers::pi_v<long double> * static_cast<long double>(k % n) /
                            static_cast<long double>(n);
  return {static_cast<double>(std::cos(angle)), static_cast<double>(std::sin(angle))};
}

Expr root(const Expr& k, const Expr& n) {
  const auto number = [](double value) { return ir::constant(value, ir::Type::Float64); };
  const Expr quarters = floor_div(8 * k + n, 2 * n);
  const Expr rest = apply(
      ir::Op::Div, {cast(ir::Type::Float64, 4 * k - quarters * n), cast(ir::Type::Float64, n)});
  const Expr angle = rest * number(std::numbers::pi / 2);
  const auto when = [&](std::int64_t quarter) {
    return cast(ir::Type::Float64, eq(mod(quarters, 4), quarter));
  };
  return complex(apply(ir::Op::Cos, {angle}), apply(ir::Op::Sin, {angle})) *
         complex(when(0) - when(2), when(1) - when(3));
}

} // namespace weir::transforms::dft
