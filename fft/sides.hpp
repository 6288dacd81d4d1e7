// The input and the output of a problem, as arrays of reals.
#pragma once

#include "driver/view.hpp"
#include "fft/problem.hpp"

namespace weir::fft {

/// An interleaved side has one more axis, for the two parts. A split side is two such arrays.
struct Side {
  ir::Type precision = ir::Type::Float64;
  std::vector<std::int64_t> shape{};
  std::vector<std::int64_t> strides{};
};

Side input_side(const Problem& problem);
Side output_side(const Problem& problem);

inline driver::View view_of(const Side& side, const void* data = nullptr) {
  return {const_cast<void*>(data), side.precision, side.shape, side.strides};
}

} // namespace weir::fft
