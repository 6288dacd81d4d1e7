// Transforms by their definitions, in long double, and a trial of a plan against them.
#pragma once

#include "fft/plan.hpp"

#include <complex>
#include <random>

namespace weir::test {

using Exact = std::complex<long double>;

/// One line of `input_length` elements to one of `output_length`. Reals have no imaginary part.
std::vector<Exact> exact_transform(fft::Kind kind, std::int64_t n, const std::vector<Exact>& x,
                                   bool orthogonal = false);

/// Dense and in C order. A real transform in place gets padded rows.
fft::Problem dense_problem(ir::Type precision, const std::vector<std::int64_t>& lengths,
                           const std::vector<std::optional<fft::Kind>>& kinds,
                           bool in_place = false);

/// Runs the plan on random data with NaN in every gap, and gives its relative L2 error in units of
/// the precision's epsilon. It requires that the gaps, and an input that is not in place, stay.
double error_in_epsilons(const fft::Plan& plan, std::uint64_t seed = 1);

} // namespace weir::test
