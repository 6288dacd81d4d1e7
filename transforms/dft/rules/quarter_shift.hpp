// The cosine and sine transforms of type IV, as complex ones between two rotations. An even length
// pairs x[2k] with x[n - 1 - 2k], and takes n / 2 points. An odd one is padded to 2n.
#pragma once

#include "transforms/dft/pipeline.hpp"

namespace weir::transforms::dft {

Pipeline type_4(std::int64_t n, bool is_sine);

std::span<const Stage* const> quarter_shift_stages();

} // namespace weir::transforms::dft
