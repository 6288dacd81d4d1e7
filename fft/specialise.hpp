// A problem as one program of its own, in which every extent and stride is a constant.
#pragma once

#include "fft/engine.hpp"

namespace weir::fft {

/// Its parameters are flat arrays of reals, which start at the lowest address that is reached.
ir::Program program_of(const Problem& problem, const Rounds& rounds, const Recipes& recipes,
                       bool may_thread);

enum class Caching : std::uint8_t { OnDisk, None };

Engine specialised_engine(const Problem& problem, const Rounds& rounds, const Recipes& recipes,
                          const Options& options, Caching caching = Caching::OnDisk);

} // namespace weir::fft
