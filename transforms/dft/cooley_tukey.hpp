// N = R * M within a tile: M transforms of R, twiddles, then R transforms of M.
//
//     for j in map[0:M]:  work[:, j] = dft(x[j::M]) * w[j, :]
//     for k in map[0:R]:  y[k::R] = dft(work[k, :])
//
// A CPU goes depth first, so that each smaller transform stays in a nearer cache. A GPU goes
// breadth first, with a barrier between passes. Either way the results come out in order.
#pragma once

#include "transforms/dft/dense.hpp"

namespace weir::transforms::dft {

/// A prime radix past the dense ones is a convolution, whose tile must not outgrow the caches.
inline constexpr std::int64_t longest_convolved = 8191;

constexpr bool is_convolved(std::int64_t radix) {
  return radix > longest_dense;
}

/// The factor for result k, from 1, of butterfly j in a transform of n.
ir::Expr twiddle(const ir::Expr& k, const ir::Expr& j, const ir::Expr& n);

/// The distance between the rows of M points in the buffer, which keeps a butterfly's results out
/// of each other's cache sets and banks.
constexpr std::int64_t row_pitch(std::int64_t m) {
  return m % 4 == 0 ? m + 1 : m;
}

/// On a CPU, an end with a run is transposed only if there is one codelet.
ir::Block cooley_tukey(const Scope& scope, std::span<const std::int64_t> radices, int sign,
                       const Source& in, const Sink& out);

bool is_one_codelet(std::span<const std::int64_t> radices);

} // namespace weir::transforms::dft
