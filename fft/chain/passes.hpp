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
};

class Passes {
public:
  Passes() = default;
  /// A tile has 2**shift vectors. The roots' order is a multiple of the radices' product.
  Passes(const Kit& kit, dft::Radices radices, int shift, const Roots& roots, const Port& in,
         const Port& out, Room& room);

  void run(const std::byte* in, std::byte* out, std::byte* workspace, std::int64_t active) const {
    run(0, in, out, workspace, active);
  }

private:
  struct Level {
    Call call;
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
