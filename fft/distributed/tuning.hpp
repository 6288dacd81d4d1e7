// What the effort `measure` does. Its choices are remembered on disk.
#pragma once

#include "fft/distributed/engine.hpp"

namespace weir::fft::distributed {

/// Collective, and the same on every rank: a time is the slowest rank's, and only the first rank's
/// cache is asked. It uses arrays of its own.
Strategy fastest(const Ranks& ranks, const Outline& outline, std::span<const Strategy> candidates);

/// Collective. Each rank searches for its own transforms, as a serial plan would.
void measure_tiles(Engine& engine);

} // namespace weir::fft::distributed
