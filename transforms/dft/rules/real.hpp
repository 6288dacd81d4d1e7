// Real transforms from complex ones. An even length reads its reals as n / 2 complex numbers, and
// then parts the spectra of the even and the odd ones. An odd length has zeros for imaginary parts.
#pragma once

#include "transforms/dft/pipeline.hpp"

namespace weir::transforms::dft {

Pipeline real_forward(std::int64_t n);
Pipeline real_backward(std::int64_t n);

/// The stages that only rename the reals of an interleaved array.
bool is_packing(const Link& link);
/// A home of reals as one of complex numbers.
Home in_pairs(const Home& reals);

std::span<const Stage* const> real_stages();

} // namespace weir::transforms::dft
