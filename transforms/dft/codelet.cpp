#include "transforms/dft/codelet.hpp"

#include "transforms/dft/numbers.hpp"

#include <algorithm>
#include <numbers>

namespace weir::transforms::dft {

using ir::Expr;

namespace {

using Get = std::function<Expr(std::int64_t j)>;
using Give = std::function<void(std::int64_t k, const Expr& value)>;

Expr plus(const Expr& a, const Expr& b) {
  return is_zero(a) ? b : is_zero(b) ? a : a + b;
}

Expr minus(const Expr& a, const Expr& b) {
  return is_zero(b) ? a : is_zero(a) ? -b : a - b;
}

Expr times(const Expr& z, double factor) {
  return is_zero(z) ? z : scaled(z, factor);
}

class Evaluator {
public:
  Evaluator(Statements& code, int sign) : code_(&code), sign_(sign) {}

  /// Gets each input once, and gives each output once.
  void transform(std::int64_t n, const Get& get, const Give& give) {
    const std::vector<std::int64_t> primes = prime_factors(n);
    if (primes.size() <= 1) {
      n == 1 ? give(0, get(0)) : n == 2 ? pair(get, give) : odd_prime(n, get, give);
      return;
    }
    const std::int64_t power =
        product({primes.begin(), std::ranges::upper_bound(primes, primes.front())});
    if (power < n) {
      coprime(n / power, power, get, give);
    } else {
      const std::int64_t radix = n % 16 == 0 ? 4 : primes.front();
      twiddled(radix, n / radix, get, give);
    }
  }

private:
  void pair(const Get& get, const Give& give) {
    const Expr a = get(0);
    const Expr b = get(1);
    give(0, code_->keep(plus(a, b)));
    give(1, code_->keep(minus(a, b)));
  }

  void odd_prime(std::int64_t n, const Get& get, const Give& give) {
    const Expr first = get(0);
    std::vector<Expr> sums;
    std::vector<Expr> differences;
    Expr total = first;
    for (std::int64_t j = 1; j <= n / 2; ++j) {
      const Expr a = get(j);
      const Expr b = get(n - j);
      total = plus(total, sums.emplace_back(code_->keep(plus(a, b))));
      differences.push_back(code_->keep(minus(a, b)));
    }
    give(0, code_->keep(total));
    for (std::int64_t k = 1; k <= n / 2; ++k) {
      Expr even = first;
      Expr odd = ir::constant(0, first.type());
      for (std::int64_t j = 1; j <= n / 2; ++j) {
        const std::complex<double> w = root(j * k, n);
        even = code_->keep(plus(even, times(sums[j - 1], w.real())));
        odd = code_->keep(plus(odd, times(differences[j - 1], w.imag())));
      }
      odd = rotated(odd, 1, 4);
      give(k, code_->keep(plus(even, odd)));
      give(n - k, code_->keep(minus(even, odd)));
    }
  }

  /// The transforms of m of each of r classes of the input, by class.
  std::vector<Expr> classes(std::int64_t r, std::int64_t m,
                            const std::function<Expr(std::int64_t, std::int64_t)>& get) {
    std::vector<Expr> inner(r * m);
    for (std::int64_t c = 0; c < r; ++c) {
      transform(
          m, [&](std::int64_t j) { return get(c, j); },
          [&](std::int64_t k, const Expr& z) { inner[c * m + k] = z; });
    }
    return inner;
  }

  /// Good and Thomas: the Chinese remainder theorem places the results.
  void coprime(std::int64_t r, std::int64_t m, const Get& get, const Give& give) {
    const std::vector<Expr> inner = classes(
        r, m, [&](std::int64_t c, std::int64_t j) { return get((c * m + j * r) % (r * m)); });
    for (std::int64_t k = 0; k < m; ++k) {
      const auto place = [&](std::int64_t residue, const Expr& z) {
        std::int64_t index = k;
        while (index % r != residue) {
          index += m;
        }
        give(index, z);
      };
      transform(r, [&](std::int64_t c) { return inner[c * m + k]; }, place);
    }
  }

  void twiddled(std::int64_t r, std::int64_t m, const Get& get, const Give& give) {
    const std::vector<Expr> inner =
        classes(r, m, [&](std::int64_t c, std::int64_t j) { return get(c + j * r); });
    for (std::int64_t k = 0; k < m; ++k) {
      transform(
          r, [&](std::int64_t c) { return rotated(inner[c * m + k], c * k, r * m); },
          [&](std::int64_t high, const Expr& z) { give(k + high * m, z); });
    }
  }

  /// z times the k-th of the n-th roots of unity.
  Expr rotated(const Expr& z, std::int64_t k, std::int64_t n) {
    if (k == 0 || is_zero(z)) {
      return z;
    }
    if (8 * k % n != 0) {
      return code_->keep(z * ir::constant(ir::Scalar::of_complex(root(sign_ * k, n), z.type())));
    }
    const std::int64_t eighths = 8 * k / n;
    Expr result = eighths % 2 == 0 ? z : scaled(z + turned(z, sign_), std::numbers::sqrt2 / 2);
    result = code_->keep(result);
    for (std::int64_t quarter = 0; quarter < eighths / 2; ++quarter) {
      result = turned(result, sign_);
    }
    return result;
  }

  Statements* code_;
  int sign_;
};

} // namespace

void emit_codelet(Statements& code, std::int64_t n, int sign, const Source& in, const Sink& out) {
  std::vector<std::optional<Expr>> inputs(n);
  const auto get = [&](std::int64_t j) {
    if (!inputs[j]) {
      const std::int64_t first = j - j % in.run;
      std::vector<Expr> reads;
      for (std::int64_t next = first; next < std::min(first + in.run, n); ++next) {
        reads.push_back(in.at(next));
      }
      std::ranges::copy(code.load(std::move(reads), in.guard), inputs.begin() + first);
    }
    return *inputs[j];
  };

  std::vector<std::optional<Expr>> outputs(n);
  const auto give = [&](std::int64_t k, const Expr& z) {
    outputs[k] = z;
    const std::int64_t first = k - k % out.run;
    const std::int64_t last = std::min(first + out.run, n);
    if (std::count(outputs.begin() + first, outputs.begin() + last, std::nullopt) == 0) {
      std::vector<Store> stores;
      for (std::int64_t next = first; next < last; ++next) {
        std::ranges::move(out.put(next, *outputs[next]), std::back_inserter(stores));
      }
      code.store(stores);
    }
  };
  Evaluator(code, sign).transform(n, get, give);
}

} // namespace weir::transforms::dft
