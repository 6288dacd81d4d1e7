// The precision for which the entry points are being compiled, and its names.
#pragma once

#include "api/fftw/boundary.hpp"
#include "api/fftw/planner.hpp"

#if WEIR_FFTW_BITS == 32
#define FFTW(name) fftwf_##name
#define FORTRAN(name) sfftw_##name##_
#else
#define FFTW(name) fftw_##name
#define FORTRAN(name) dfftw_##name##_
#endif

namespace weir::api::fftw {
namespace { // each precision has its own

using Real = std::conditional_t<WEIR_FFTW_BITS == 32, float, double>;
using Complex = Real[2];
constexpr ir::Type precision = WEIR_FFTW_BITS == 32 ? ir::Type::Float32 : ir::Type::Float64;

inline Planner& planner() {
  return Planner::of(precision);
}

inline Transform dft(Complex* in, Complex* out, int sign, unsigned flags) {
  return {precision, Family::Complex, {in, nullptr, out}, flags, sign};
}

inline Transform r2c(Real* in, Complex* out, unsigned flags) {
  return {precision, Family::RealToComplex, {in, nullptr, out}, flags};
}

inline Transform c2r(Complex* in, Real* out, unsigned flags) {
  return {precision, Family::ComplexToReal, {in, nullptr, out}, flags};
}

inline Transform r2r(Real* in, Real* out, const int* kinds, unsigned flags) {
  return {precision, Family::RealToReal, {in, nullptr, out}, flags, -1, kinds};
}

inline Transform split(Family family, const fft::Arrays& arrays, unsigned flags) {
  return {
      .precision = precision, .family = family, .arrays = arrays, .flags = flags, .is_split = true};
}

} // namespace
} // namespace weir::api::fftw
