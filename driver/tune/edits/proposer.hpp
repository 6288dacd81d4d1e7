// Draws edits that might make a schedule faster, most often where the work is.
#pragma once

#include "driver/tune/edits/scene.hpp"

namespace weir::driver::tuning {

/// It is empty if the kind of edit that was drawn has nothing to work on.
Variation propose(const Scene& scene, Dice& dice);

} // namespace weir::driver::tuning
