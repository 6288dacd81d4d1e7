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

/// Repeats each stop at which a slice along all of its axes would be larger than this, with a few
/// of them each time.
Route in_slices_of(std::int64_t most_bytes, const Route& route, const Problem& problem);

} // namespace weir::fft::distributed
