#include "driver/view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>

namespace weir::driver {
namespace {

/// The elements from one index of an axis to the next.
std::int64_t stride_along(const View& view, std::size_t axis) {
  return view.strides.empty() ? element_count(view.shape.subspan(axis + 1)) : view.strides[axis];
}

template <std::int64_t Width>
void copy_from_axis(const View& from, const std::byte* source, const View& to, std::byte* target,
                    std::size_t axis) {
  const std::int64_t count = from.shape[axis];
  const std::int64_t source_step = stride_along(from, axis) * Width;
  const std::int64_t target_step = stride_along(to, axis) * Width;
  if (axis + 1 < from.shape.size()) {
    for (std::int64_t i = 0; i < count; ++i) {
      copy_from_axis<Width>(from, source + i * source_step, to, target + i * target_step, axis + 1);
    }
  } else if (source_step == Width && target_step == Width) {
    std::memcpy(target, source, static_cast<std::size_t>(count * Width));
  } else {
    for (std::int64_t i = 0; i < count; ++i) {
      std::memcpy(target + i * target_step, source + i * source_step, Width);
    }
  }
}

template <std::int64_t Width>
void copy_elements(const View& from, const View& to) {
  if (from.shape.empty()) {
    std::memcpy(to.data, from.data, Width);
  } else {
    copy_from_axis<Width>(from, static_cast<const std::byte*>(from.data), to,
                          static_cast<std::byte*>(to.data), 0);
  }
}

} // namespace

View view_of(ir::Array& array) {
  return {.data = array.data.data(), .type = array.type, .shape = array.shape};
}

std::int64_t element_count(Extents shape) {
  if (std::ranges::count(shape, 0) > 0) {
    return 0; // the other extents may have a product that overflows
  }
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

std::vector<std::int64_t> strides_of(const View& view) {
  std::vector<std::int64_t> strides(view.shape.size());
  if (element_count(view.shape) > 0) {
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
      strides[axis] = stride_along(view, axis);
    }
  }
  return strides;
}

bool is_dense(const View& view) {
  const std::vector<std::int64_t> actual = strides_of(view);
  const std::vector<std::int64_t> dense = strides_of({.shape = view.shape});
  for (std::size_t axis = 0; axis < actual.size(); ++axis) {
    if (view.shape[axis] > 1 && actual[axis] != dense[axis]) {
      return false;
    }
  }
  return true;
}

void copy(const View& from, const View& to) {
  if (element_count(from.shape) == 0) {
    return;
  }
  switch (ir::bytes(from.type)) {
  case 1:
    return copy_elements<1>(from, to);
  case 2:
    return copy_elements<2>(from, to);
  case 4:
    return copy_elements<4>(from, to);
  case 8:
    return copy_elements<8>(from, to);
  default:
    return copy_elements<16>(from, to);
  }
}

std::string describe(ir::Type type, Extents shape) {
  return shape.empty() ? std::string(ir::name(type))
                       : fmt::format("{}[{}]", ir::name(type), fmt::join(shape, ", "));
}

} // namespace weir::driver
