// The transforms that keep the spectrum of n reals in n reals: real parts and then imaginary ones
// backwards, or Hartley's differences and sums of the two.
#pragma once

#include "transforms/dft/pipeline.hpp"

namespace weir::transforms::dft {

Pipeline to_halfcomplex(std::int64_t n);
Pipeline from_halfcomplex(std::int64_t n);
Pipeline hartley(std::int64_t n);

std::span<const Stage* const> halfcomplex_stages();

} // namespace weir::transforms::dft
