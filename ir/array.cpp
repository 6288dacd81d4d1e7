#include "ir/array.hpp"

#include "ir/diagnostic.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace weir::ir {

Array Array::zeros(Type type, std::vector<std::int64_t> shape, std::string_view name) {
  double wanted = bytes(type); // a double is exact for any size that fits, and cannot overflow
  for (const std::int64_t extent : shape) {
    wanted = extent <= 0 ? 0 : std::min(wanted * static_cast<double>(extent), 0x1p900);
  }
  Array array{type, std::move(shape), {}};
  try {
    if (wanted >= 0x1p53) {
      throw std::bad_alloc();
    }
    array.data.resize(static_cast<std::int64_t>(wanted));
  } catch (const std::bad_alloc&) {
    throw InputError(fmt::format("cannot allocate {}, a {}[{}] of {:.0f} bytes", name,
                                 ir::name(type), fmt::join(array.shape, ", "), wanted));
  }
  return array;
}

Scalar Array::get(std::int64_t offset) const {
  return Scalar::load(type, &data.at(offset * bytes(type)));
}

void Array::set(std::int64_t offset, const Scalar& value) {
  convert(value, type).store(&data.at(offset * bytes(type)));
}

} // namespace weir::ir
