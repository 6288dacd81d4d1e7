// A problem as sweeps over its data, each of which transforms one dimension.
#pragma once

#include "fft/problem.hpp"
#include "transforms/dft/lines.hpp"

namespace weir::fft {

namespace dft = transforms::dft;

enum class Place : std::uint8_t { Input, Output, Scratch };

/// One end of a sweep. Strides count reals.
struct End {
  Place place = Place::Input;
  bool is_split = false;
  std::int64_t point_stride = 0;
  /// For each dimension of the batch.
  std::vector<std::int64_t> strides{};
  std::int64_t slice_stride = 0;
};

struct Sweep {
  /// None if it only copies.
  std::optional<std::size_t> dimension;
  dft::Transform transform;
  /// At least one extent. The last suits the lanes best.
  std::vector<std::int64_t> batch{};
  End from{};
  End to{};
  double scale = 1;
  /// Whether its ends share no memory.
  bool is_apart = false;
};

/// Sweeps that finish one slice of the data before they start the next, so that it stays in the
/// cache.
struct Round {
  std::int64_t slices = 1;
  std::vector<Sweep> sweeps{};
};

struct Rounds {
  std::vector<Round> rounds{};
  std::int64_t scratch_reals = 0;
};

/// None for an empty batch.
Rounds rounds_of(const Problem& problem);

/// All but the formulas.
dft::Lines lines_of(const Sweep& sweep, ir::Type precision);

/// The offsets that an array's reals may have, with `end` excluded.
struct Reach {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};
Reach reach_of(const Problem& problem, Place place);

} // namespace weir::fft
