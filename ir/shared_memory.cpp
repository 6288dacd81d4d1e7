#include "ir/shared_memory.hpp"

#include <algorithm>

namespace weir::ir {

std::int64_t shared_bytes(const Container& container) {
  if (!is_shared(container.storage)) {
    return 0;
  }
  constexpr std::int64_t ceiling = std::int64_t{1} << 30; // keeps the products from overflowing
  const std::vector<int>& order = container.layout.order;
  const std::size_t rank = container.shape.size();
  const std::size_t innermost = order.empty() ? rank - 1 : static_cast<std::size_t>(order.back());
  const std::int64_t copies = container.storage == Storage::DoubleShared ? 2 : 1;
  std::int64_t size = copies * bytes(container.type);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::int64_t extent = std::min(container.shape[axis].as_integer().value_or(0), ceiling);
    size = std::min(size * (extent + (axis == innermost ? container.layout.pad : 0)), ceiling);
  }
  return size;
}

} // namespace weir::ir
