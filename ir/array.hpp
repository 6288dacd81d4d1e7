// An array that owns its elements: dense, in C order, with complex numbers interleaved.
#pragma once

#include "ir/scalar.hpp"

#include <cstddef>
#include <vector>

namespace weir::ir {

struct Array {
  Type type = Type::Float64;
  std::vector<std::int64_t> shape;
  std::vector<std::byte> data;

  /// Throws InputError, naming `name` and the size, if the memory is not to be had.
  static Array zeros(Type type, std::vector<std::int64_t> shape, std::string_view name = "array");

  std::int64_t size() const { return static_cast<std::int64_t>(data.size()) / bytes(type); }
  Scalar get(std::int64_t offset) const;
  void set(std::int64_t offset, const Scalar& value); // converts to `type`
};

} // namespace weir::ir
