// The distributions through which the data passes, so that each axis is whole in one of them.
#pragma once

#include "fft/distributed/distribution.hpp"

namespace weir::fft::distributed {

struct Stop {
  Distribution distribution;
  /// Those that are transformed here, in order.
  std::vector<std::size_t> axes{};
};

/// From the input's distribution to the output's. The way back is the same in reverse.
using Route = std::vector<Stop>;

/// What the user has fixed.
struct Ends {
  std::optional<Distribution> input;
  std::optional<Distribution> output;
};

/// The cheapest route on each grid of ranks that is worth timing, by a model and best first. They
/// are the same on every rank.
std::vector<Route> routes(const Problem& problem, const Ends& ends, int ranks);

/// A tile is whole along the axes that are transformed together, and has this many neighbours along
/// the innermost if it can: enough for any vector, and for whole cache lines.
inline constexpr std::int64_t usual_run = 16;
/// It should still stay in the last cache.
inline constexpr std::int64_t largest_tile_bytes = 4 << 20;

/// Repeats each stop whose tiles would be too large, with a few of its axes each time.
Route in_tiles(const Route& route, const Problem& problem);

} // namespace weir::fft::distributed
