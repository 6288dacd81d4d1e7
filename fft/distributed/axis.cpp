#include "fft/distributed/axis.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace weir::fft::distributed {

std::int64_t Axis::all_modes() const {
  return transforms::dft::output_length(kind.value_or(Kind::Forward), length);
}

/// The grid takes the wave k for `period - k`, so it keeps those with 3 |k| < period.
std::int64_t Axis::dealiased_modes() const {
  if (!kind) {
    return length;
  }
  const std::int64_t period = is_periodic()        ? length
                              : kind == Kind::Dct1 ? 2 * (length - 1)
                              : kind == Kind::Dst1 ? 2 * (length + 1)
                                                   : 2 * length;
  const std::int64_t below =
      std::llround(std::ceil(static_cast<double>(period) / 3 - first_wave()));
  return std::clamp<std::int64_t>(kind == Kind::Forward ? 2 * below - 1 : below, 1, all_modes());
}

double Axis::first_wave() const {
  switch (kind.value_or(Kind::Forward)) {
  case Kind::Dst1:
  case Kind::Dst2:
    return 1;
  case Kind::Dct3:
  case Kind::Dct4:
  case Kind::Dst3:
  case Kind::Dst4:
    return 0.5;
  default:
    return 0;
  }
}

double Axis::wave_unit() const {
  return kind ? natural_domain(*this) / domain : 1;
}

double Axis::wavenumber(std::int64_t mode) const {
  return (static_cast<double>(mode < first_negative() ? mode : mode - modes) + first_wave()) *
         wave_unit();
}

double natural_domain(const Axis& axis) {
  return axis.is_periodic() ? 2 * std::numbers::pi : std::numbers::pi;
}

} // namespace weir::fft::distributed
