// An argument of a call: typed elements in memory that the caller owns.
#pragma once

#include "ir/array.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace weir::driver {

using Extents = std::span<const std::int64_t>;

/// A scalar is a view of rank 0. A view owns nothing, not even its shape.
struct View {
  void* data = nullptr;
  ir::Type type = ir::Type::Float64;
  Extents shape{};
  Extents strides{}; // in elements; empty means dense, in C order
  bool writable = true;
  /// A scalar like Python's, which takes the precision of what it meets.
  bool weak = false;
  /// Whether `data` is an address in a GPU's memory.
  bool on_device = false;
};

View view_of(ir::Array& array);

std::int64_t element_count(Extents shape);
/// The view's strides, spelled out even where it leaves them implied.
std::vector<std::int64_t> strides_of(const View& view);
bool is_dense(const View& view);

/// Between views of one type and shape.
void copy(const View& from, const View& to);

/// "float64[3, 4]", or "float64" for rank 0.
std::string describe(ir::Type type, Extents shape);

} // namespace weir::driver
