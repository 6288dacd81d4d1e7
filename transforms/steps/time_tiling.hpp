// TimeTiling(t, steps=4, tile=64) takes each band of a grid through several steps of a time loop
// while it is in the cache. A band shrinks from both sides with each sweep, since it cannot know
// what its neighbours compute; a second phase then fills in the wedges between the bands.
//
//     time  ^    \  1  /     0     \  1  /     0
//           |     \   /             \   /
//           |      \ /               \ /
//           +--------------------------------------> the arrays' first axis
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step time_tiling;

} // namespace weir::transforms
