// One axis of a distributed transform: its kind, the modes that it keeps, and their wavenumbers.
#pragma once

#include "fft/problem.hpp"

namespace weir::fft::distributed {

struct Axis {
  std::int64_t length = 1;
  /// Forward, RealForward, or a cosine or sine transform. None if the axis is left as it is.
  std::optional<Kind> kind{};
  /// How many of the lowest are kept.
  std::int64_t modes = 1;
  /// The physical length: a period, or the distance between two walls.
  double domain = 1;

  bool is_periodic() const { return kind == Kind::Forward || kind == Kind::RealForward; }
  std::int64_t all_modes() const;
  /// The most whose products do not alias into each other.
  std::int64_t dealiased_modes() const;
  /// The kept modes from here on have negative wavenumbers, in the order of `fftfreq`.
  std::int64_t first_negative() const { return kind == Kind::Forward ? (modes + 1) / 2 : modes; }

  /// Mode j has the wavenumber `(j + first_wave()) * wave_unit()`, where j counts from the end if
  /// it is negative. Without a transform that is the index.
  double first_wave() const;
  double wave_unit() const;
  double wavenumber(std::int64_t mode) const;
};

/// The domain whose wave unit is 1.
double natural_domain(const Axis& axis);

} // namespace weir::fft::distributed
