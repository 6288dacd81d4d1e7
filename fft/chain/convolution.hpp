// The butterfly of a large prime radix, from tile to tile: three stages around two transforms.
#pragma once

#include "fft/chain/passes.hpp"

namespace weir::fft::chain {

class Convolution {
public:
  /// Its input has `stride` reals between points, and its output no gaps.
  Convolution(const Kit& kit, std::int64_t prime, int shift, std::int64_t stride, Room& room);

  void run(const std::byte* in, std::byte* out, std::byte* workspace) const;

private:
  std::vector<Call> stages_;
  Passes transform_;
  // In the workspace.
  std::int64_t signal_;
  std::int64_t spectrum_;
  std::int64_t side_;
};

} // namespace weir::fft::chain
