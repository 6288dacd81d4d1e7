// The one-dimensional transforms. None is normalised.
#pragma once

#include <cstdint>

namespace weir::transforms::dft {

enum class Kind : std::uint8_t {
  Forward,      // X[k] = sum of x[j] exp(-2 pi i j k / n)
  Backward,     // the same with +i
  RealForward,  // n reals to the first n / 2 + 1 numbers of their spectrum
  RealBackward, // and back; it ignores the imaginary parts that a real signal cannot have
  // As scipy.fft and FFTW define them.
  Dct1,
  Dct2,
  Dct3,
  Dct4,
  Dst1,
  Dst2,
  Dst3,
  Dst4,
  // FFTW's R2HC, HC2R and DHT.
  ToHalfcomplex,
  FromHalfcomplex,
  Hartley,
};

constexpr bool reads_reals(Kind kind) {
  return kind == Kind::RealForward || kind >= Kind::Dct1;
}
constexpr bool writes_reals(Kind kind) {
  return kind >= Kind::RealBackward;
}

/// The elements that a transform of length n reads, and writes.
constexpr std::int64_t input_length(Kind kind, std::int64_t n) {
  return kind == Kind::RealBackward ? n / 2 + 1 : n;
}
constexpr std::int64_t output_length(Kind kind, std::int64_t n) {
  return kind == Kind::RealForward ? n / 2 + 1 : n;
}

} // namespace weir::transforms::dft
