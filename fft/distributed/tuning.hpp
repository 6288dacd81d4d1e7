// Chooses a strategy by timing, and remembers the choice.
#pragma once

#include "fft/distributed/outline.hpp"
#include "fft/distributed/ranks.hpp"

namespace weir::fft::distributed {

/// Collective, and the same on every rank: a time is the slowest rank's, and only the first rank's
/// cache is asked. It uses arrays of its own.
Strategy fastest(const Ranks& ranks, const Outline& outline, std::span<const Strategy> candidates);

} // namespace weir::fft::distributed
