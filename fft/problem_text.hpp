// Problems as they are spelled in plan files, which must stay readable for good:
//
//   float64 batch(n=8,in=128,out=128) forward(n=64,in=2,out=2) in_place scale=0.125
#pragma once

#include "fft/problem.hpp"

namespace weir::fft {

std::string_view name(Kind kind);

/// The inverse of `to_string`. None for any text that it does not write.
std::optional<Problem> parse_problem(std::string_view text);

} // namespace weir::fft
