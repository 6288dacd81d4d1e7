// A small transform as straight-line code, found by evaluating the rules on symbols.
//
// Factors of 1, -1, i and -i and known zeros cost nothing. Coprime factors need no twiddles, and an
// odd prime pairs x[j] with x[n - j].
#pragma once

#include "transforms/dft/statements.hpp"

namespace weir::transforms::dft {

/// Longer ones would spill most of their values.
inline constexpr std::int64_t longest_codelet = 64;

/// `sign` is that of the exponent. All is read before anything is written, each as late and as
/// early as that allows, to spare registers.
void emit_codelet(Statements& code, std::int64_t n, int sign, const Source& in, const Sink& out);

} // namespace weir::transforms::dft
