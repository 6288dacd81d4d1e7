// Boxes of indices. All here has four axes; those past an array's rank have one index.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace weir::fft::distributed {

inline constexpr std::size_t most_axes = 4;

using Index = std::array<std::int64_t, most_axes>;
/// The axes as they lie in memory, outermost first.
using Order = std::array<std::size_t, most_axes>;

inline std::int64_t volume(const Index& shape) {
  return shape[0] * shape[1] * shape[2] * shape[3];
}

struct Box {
  Index begin{};
  Index end{};

  Index shape() const {
    return {end[0] - begin[0], end[1] - begin[1], end[2] - begin[2], end[3] - begin[3]};
  }
  std::int64_t volume() const { return distributed::volume(shape()); }

  bool operator==(const Box&) const = default;
};

inline Box intersection(const Box& a, const Box& b) {
  Box both;
  for (std::size_t axis = 0; axis < most_axes; ++axis) {
    both.begin[axis] = std::max(a.begin[axis], b.begin[axis]);
    both.end[axis] = std::max(both.begin[axis], std::min(a.end[axis], b.end[axis]));
  }
  return both;
}

/// One of so many slices along an axis. The first ones take what does not divide.
inline Box slice_of(Box box, std::size_t axis, std::int64_t slice, std::int64_t slices) {
  const std::int64_t extent = box.end[axis] - box.begin[axis];
  const auto start = [&, origin = box.begin[axis]](std::int64_t number) {
    return origin + number * (extent / slices) + std::min(number, extent % slices);
  };
  box.begin[axis] = start(slice);
  box.end[axis] = start(slice + 1);
  return box;
}

inline Index dense_strides(const Index& shape, const Order& order) {
  Index strides{};
  std::int64_t stride = 1;
  for (std::size_t place = most_axes; place-- > 0; stride *= shape[order[place]]) {
    strides[order[place]] = stride;
  }
  return strides;
}

inline bool is_dense(const Index& shape, const Index& strides, const Order& order) {
  const Index dense = dense_strides(shape, order);
  return std::ranges::all_of(
      order, [&](std::size_t axis) { return shape[axis] <= 1 || strides[axis] == dense[axis]; });
}

} // namespace weir::fft::distributed
