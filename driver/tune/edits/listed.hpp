// Edits from the table of steps, so that the search knows every step that there is.
#pragma once

#include "driver/tune/edits/scene.hpp"

namespace weir::driver::tuning {

/// One of the calls that a step lists: last, or earlier, where the loops are still free to move.
Variation add_listed(const Scene& scene, Dice& dice);

} // namespace weir::driver::tuning
