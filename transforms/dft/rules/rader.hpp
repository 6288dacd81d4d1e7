// Rader's rule: in the order of a generator's powers, all but the first of a prime's n points are a
// cyclic convolution of n - 1. Its second transform goes forwards too, which reverses the result,
// so that both ends have the same order.
#pragma once

#include "transforms/dft/pipeline.hpp"

namespace weir::transforms::dft {

Pipeline rader(std::int64_t n, int sign);

std::span<const Stage* const> rader_stages();

} // namespace weir::transforms::dft
