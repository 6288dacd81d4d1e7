// Edits of the steps that a draft has. Each gives nothing if it finds no step to work on.
#pragma once

#include "driver/tune/edits/scene.hpp"

namespace weir::driver::tuning {

/// `MapTiling(i=32)` to `MapTiling(i=48)`.
Variation resize(const Scene& scene, Dice& dice);
Variation drop(const Scene& scene, Dice& dice);
/// `MapInterchange(i, k, j)` to `MapInterchange(k, i, j)`, and so for the order of a packed buffer.
Variation permute(const Scene& scene, Dice& dice);
/// `LocalStorage(X, at=j_tile)` to `LocalStorage(X, at=k_tile)`: another loop of the same nest.
Variation retarget(const Scene& scene, Dice& dice);
/// Another recipe for a `Dft`, most often one that the FFT planner would time.
Variation change_recipe(const Scene& scene, Dice& dice);
/// What would the optimiser do with other caches and registers, or if it knew the sizes?
Variation ask_optimiser(const Scene& scene, Dice& dice);

} // namespace weir::driver::tuning
