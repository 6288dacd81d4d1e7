// The Cooley-Tukey passes of one tile, depth first, as calls of precompiled routines.
#pragma once

#include "fft/chain/call.hpp"

namespace weir::fft::chain {

/// How a tile's transform meets the data before it, or after it.
struct Port {
  /// Between points, in reals.
  std::int64_t stride;
  /// A user's array has its lanes adjacent, and these scales for its parts. Otherwise it is a tile.
  std::optional<std::complex<double>> scales{};
  /// How far on the data lies that is best prefetched, or 0 if it is in the cache anyway. A tile
  /// that is too large to wait in the cache looks ahead within itself instead.
  std::int64_t ahead = 0;
  /// Between the lines, if each vector has one of its own. Otherwise the vectors are adjacent.
  std::optional<std::int64_t> line{};
};

/// Data that is prefetched should be needed neither sooner than this, nor later.
inline constexpr std::int64_t least_ahead_bytes = 8 << 10;
inline constexpr std::int64_t most_ahead_bytes = 64 << 10;

class Convolution;

class Passes {
public:
  Passes() = default;
  /// A tile has 2**shift vectors. The roots' order is a multiple of the radices' product. Only the
  /// last radix may be a convolution.
  Passes(const Kit& kit, dft::Radices radices, int shift, const Roots& roots, const Port& in,
         const Port& out, Room& room);

  void run(const std::byte* in, std::byte* out, std::byte* workspace, std::int64_t active) const {
    run(0, in, out, workspace, active);
  }

private:
  struct Level {
    Call call;
    /// In place of the call.
    std::shared_ptr<const Convolution> convolution;
    std::int64_t radix;
    // In bytes.
    std::int64_t buffer;
    std::int64_t pitch;
    std::int64_t out_stride;
  };

  void run(std::size_t depth, const std::byte* in, std::byte* out, std::byte* workspace,
           std::int64_t active) const;

  std::vector<Level> levels_;
  /// Takes all the rows of the last level's buffer.
  Call last_;
  std::int64_t dense_work_ = 0;
};

} // namespace weir::fft::chain
