// The cosine and sine transforms of types II and III, by Makhoul's reordering: the even elements
// and then the odd ones backwards have a real transform that differs from type II by a rotation.
// A sine transform negates those odd elements, and has its spectrum backwards.
#pragma once

#include "transforms/dft/pipeline.hpp"

namespace weir::transforms::dft {

Pipeline type_2(std::int64_t n, bool is_sine);
Pipeline type_3(std::int64_t n, bool is_sine);

std::span<const Stage* const> reorder_stages();

} // namespace weir::transforms::dft
