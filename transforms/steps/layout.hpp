// Layout(T, order=(1, 0), pad=1) chooses a temporary's order and padding in memory.
//
//     T[0, 0] T[0, 1] T[1, 0] T[1, 1]   ->   T[0, 0] T[1, 0] _ T[0, 1] T[1, 1] _
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step layout;

} // namespace weir::transforms
