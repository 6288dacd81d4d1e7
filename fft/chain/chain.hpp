// Runs a problem by chaining routines that were compiled with Weir, so that planning compiles
// nothing.
#pragma once

#include "fft/engine.hpp"

namespace weir::fft::chain {

/// Whether this build has routines for the machine's vectors.
bool serves(const ir::Machine& machine);

/// The recipes must be the estimated ones.
Engine engine(const Problem& problem, const Rounds& rounds, const Recipes& recipes,
              const Options& options);

} // namespace weir::fft::chain
