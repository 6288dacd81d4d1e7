// What the library that `tools/dev bench fft` makes of ducc0 exports, under the name `transform`.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace weir::bench {

/// Dense arrays, transformed along every axis but the batch's.
struct DuccCall {
  std::string_view operation; // c2c, ic2c, r2c, c2r or dct2
  bool is_single = false;
  std::vector<std::size_t> shape; // of the real side, if there is one
  std::vector<std::size_t> axes;
  const void* input = nullptr;
  void* output = nullptr;
  std::size_t threads = 1;
};

using DuccTransform = void(const DuccCall& call);

} // namespace weir::bench
