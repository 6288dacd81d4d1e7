// Arrays of four axes with any strides, and how a CPU copies them.
#pragma once

#include "fft/distributed/box.hpp"

#include <cstddef>
#include <utility>

namespace weir::fft::distributed {

/// Strides count elements.
struct Strided {
  std::byte* data = nullptr;
  Index shape{};
  Index strides{};
  /// Whether it is part of an array that is too large to stay in the cache.
  bool is_far = false;
};

/// The same elements, with the axes in the order of the target's memory, and merged where both
/// allow. Those that are left over come first.
std::pair<Strided, Strided> in_long_runs(const Strided& from, const Strided& to);

// These two are for arrays whose last strides are 1.

/// A far target is written past the caches, which spares reading it first.
void copy_rows(const Strided& from, const Strided& to, std::int64_t element_bytes);
void clear_rows(const Strided& to, std::int64_t element_bytes);

} // namespace weir::fft::distributed
