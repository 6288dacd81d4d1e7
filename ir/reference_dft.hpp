// The interpreter's Fourier transform. It shares nothing with the rules that generate code.
#pragma once

#include "ir/dft.hpp"

namespace weir::ir {

using Line = std::vector<std::complex<double>>;

/// Transforms one line, whose length is at least 1, in long double or else in the given float type.
Line reference_dft(Dft::Kind kind, std::int64_t length, const Line& input,
                   std::optional<Type> precision = {});

} // namespace weir::ir
