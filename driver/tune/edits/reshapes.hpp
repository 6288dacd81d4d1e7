// Edits of the nests where the work is. Some take several steps, of which none would gain alone.
#pragma once

#include "driver/tune/edits/scene.hpp"

namespace weir::driver::tuning {

/// Gives one nest, or all those like it, other lanes, unrolling, tiles or threads.
Variation reshape(const Scene& scene, Dice& dice);

} // namespace weir::driver::tuning
