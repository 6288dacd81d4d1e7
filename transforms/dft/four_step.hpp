// N = R * M with the lanes along one line, which is read as a matrix of R rows.
//
//     for j in map[0:M]:  T[:, j] = dft(x[j::M]) * w[j, :]      # neighbouring j share a tile
//     for k in map[0:R]:  y[k::R] = dft(T[k, :])                # and neighbouring k
//
// So a CPU transposes blocks of lanes by lanes on the way into T, and nowhere else.
#pragma once

#include "transforms/dft/scope.hpp"

namespace weir::transforms::dft {

/// Whether a table of every twiddle is small enough to stay in the cache. If not, each is the
/// product of one for its vector and one for its lane.
constexpr bool has_every_twiddle(std::int64_t n) {
  return n <= 8192;
}

/// If not, T lies in the output where it can, and the second half works in place.
inline bool fits_the_cache(std::int64_t n, ir::Type precision) {
  return 2 * n * bytes(precision) <= 128 << 10;
}

/// Outside a tile, by the recipe's columns and radices.
ir::Block four_step(const Scope& scope, bool is_interleaved, int sign, const Source& in,
                    const Sink& out);

} // namespace weir::transforms::dft
