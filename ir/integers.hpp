// Division that rounds up, of integers that are not negative.
#pragma once

#include <cstdint>

namespace weir::ir {

constexpr std::int64_t ceil_div(std::int64_t n, std::int64_t divisor) {
  return (n + divisor - 1) / divisor;
}

constexpr std::int64_t round_up(std::int64_t n, std::int64_t multiple) {
  return ceil_div(n, multiple) * multiple;
}

} // namespace weir::ir
