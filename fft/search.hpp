// Finds the fastest recipes for a problem, by compiling and timing the likeliest.
#pragma once

#include "fft/engine.hpp"

namespace weir::fft {

/// For the CPU. Each sweep is timed alone, on arrays of the search's own.
Recipes search(const Problem& problem, const Rounds& rounds, const Options& options);

} // namespace weir::fft
