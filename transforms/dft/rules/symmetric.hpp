// The cosine and sine transforms of type I, as real transforms of the even or the odd extension.
#pragma once

#include "transforms/dft/pipeline.hpp"

namespace weir::transforms::dft {

Pipeline type_1(std::int64_t n, bool is_sine);

std::span<const Stage* const> symmetric_stages();

} // namespace weir::transforms::dft
