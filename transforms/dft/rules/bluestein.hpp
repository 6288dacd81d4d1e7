// Bluestein's rule: since 2jk = j * j + k * k - (k - j) * (k - j), any transform is a convolution
// between two products with a chirp, and may be padded to any length m from 2n - 1 on.
#pragma once

#include "transforms/dft/pipeline.hpp"

namespace weir::transforms::dft {

Pipeline bluestein(std::int64_t n, std::int64_t m, int sign);

std::span<const Stage* const> bluestein_stages();

} // namespace weir::transforms::dft
