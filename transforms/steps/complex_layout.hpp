// ComplexLayout(T, planar) chooses where a temporary keeps its real and imaginary parts.
//
//     re im re im re im   ->   re re re im im im
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step complex_layout;

} // namespace weir::transforms
