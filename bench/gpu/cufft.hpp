// The peer of the Fourier cases.
#pragma once

#include "bench/gpu/cuda.hpp"
#include "bench/gpu/problem.hpp"

namespace weir::bench {

/// The ways to do the case with cuFFT, on arrays like these. A convolution has two, which multiply
/// the spectra by cuBLAS and by a kernel of Weir's, so that neither's weakness flatters the ratio.
std::vector<Solver> cufft_solvers(const Cuda& cuda, const Case& tested, const Operands& operands);

} // namespace weir::bench
