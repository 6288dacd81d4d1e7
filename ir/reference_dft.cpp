#include "ir/reference_dft.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

namespace weir::ir {
namespace {

template <class Real>
using Numbers = std::vector<std::complex<Real>>;

/// exp(-2 pi i k / n)
template <class Real>
std::complex<Real> root(std::size_t k, std::size_t n) {
  const long double turns = static_cast<long double>(k % n) / static_cast<long double>(n);
  return std::complex<Real>(std::polar(1.0L, -2 * std::numbers::pi_v<long double> * turns));
}

/// Transforms `n` elements that lie `stride` apart. `roots` is for the length `n * stride`.
template <class Real>
void halve(const std::complex<Real>* input, std::complex<Real>* output, std::size_t n,
           std::size_t stride, const Numbers<Real>& roots) {
  if (n == 1) {
    *output = *input;
    return;
  }
  halve(input, output, n / 2, 2 * stride, roots);
  halve(input + stride, output + n / 2, n / 2, 2 * stride, roots);
  for (std::size_t k = 0; k < n / 2; ++k) {
    const std::complex<Real> odd = output[n / 2 + k] * roots[k * stride];
    output[n / 2 + k] = output[k] - odd;
    output[k] += odd;
  }
}

template <class Real>
Numbers<Real> of_power_of_two(const Numbers<Real>& input) {
  const std::size_t n = input.size();
  Numbers<Real> roots(n / 2);
  for (std::size_t k = 0; k < roots.size(); ++k) {
    roots[k] = root<Real>(k, n);
  }
  Numbers<Real> output(n);
  halve(input.data(), output.data(), n, 1, roots);
  return output;
}

/// Since 2 j k = j^2 + k^2 - (k - j)^2, the sums are a convolution, which may be padded.
template <class Real>
Numbers<Real> by_convolution(const Numbers<Real>& input) {
  const std::size_t n = input.size();
  const std::size_t padded = std::bit_ceil(2 * n);
  Numbers<Real> chirp(n);
  Numbers<Real> signal(padded);
  Numbers<Real> filter(padded);
  for (std::size_t j = 0; j < n; ++j) {
    chirp[j] = root<Real>(j * j, 2 * n);
    signal[j] = input[j] * chirp[j];
    filter[j] = filter[(padded - j) % padded] = std::conj(chirp[j]);
  }
  signal = of_power_of_two(signal);
  std::ranges::transform(signal, of_power_of_two(filter), signal.begin(), std::multiplies{});
  signal = of_power_of_two(signal); // the backward transform, in reverse order
  for (std::size_t k = 0; k < n; ++k) {
    chirp[k] *= signal[(padded - k) % padded] / static_cast<Real>(padded);
  }
  return chirp;
}

template <class Real>
Line forward(const Line& line) {
  const Numbers<Real> input(line.begin(), line.end());
  const Numbers<Real> output =
      std::has_single_bit(input.size()) ? of_power_of_two(input) : by_convolution(input);
  return Line(output.begin(), output.end());
}

/// The spectrum of `n` reals, from its first half.
Line mirrored(Line half, std::size_t n) {
  half.resize(n);
  for (std::size_t j = 0; 2 * j <= n; ++j) {
    if (2 * j % n == 0) {
      half[j].imag(0);
    } else {
      half[n - j] = std::conj(half[j]);
    }
  }
  return half;
}

} // namespace

Line reference_dft(Dft::Kind kind, std::int64_t length, const Line& input,
                   std::optional<Type> precision) {
  const auto n = static_cast<std::size_t>(length);
  const Line whole = kind == Dft::Kind::RealBackward ? mirrored(input, n) : input;
  Line output = !precision                   ? forward<long double>(whole)
                : precision == Type::Float32 ? forward<float>(whole)
                                             : forward<double>(whole);
  if (kind == Dft::Kind::Backward || kind == Dft::Kind::RealBackward) {
    std::reverse(output.begin() + 1, output.end());
  }
  output.resize(kind == Dft::Kind::RealForward ? n / 2 + 1 : n);
  return output;
}

} // namespace weir::ir
