// Recipes ranked by a model of their cost, for a planner to take the first or to time several.
#pragma once

#include "transforms/dft/recipe.hpp"

namespace weir::transforms::dft {

/// The largest codelet among the passes that are compiled with Weir.
inline constexpr std::int64_t largest_usual_radix = 16;

/// As few and as even as can be, ascending. A prime above `largest` stands alone.
Radices radices_of(std::int64_t n, std::int64_t largest);

/// For a prime radix of the outer recipe, within its tiles.
Recipe convolution_for(std::int64_t prime, const Recipe& outer);

/// For a CPU: the estimate, and then recipes that differ from it and from each other, likeliest
/// first.
std::vector<Recipe> candidates(const Lines& lines, const ir::Machine& machine, std::size_t most);

} // namespace weir::transforms::dft
