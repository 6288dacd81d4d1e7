// What the two ways to run a plan have in common.
#pragma once

#include "fft/plan.hpp"
#include "fft/sweeps.hpp"
#include "transforms/dft/recipe.hpp"

namespace weir::fft {

/// One for each sweep, in order.
using Recipes = std::vector<dft::Recipe>;

/// May be called from many threads at once.
using Engine = std::function<void(const Arrays&)>;

} // namespace weir::fft
