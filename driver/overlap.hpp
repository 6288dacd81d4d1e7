// Whether strided views share memory, decided exactly.
//
// The question is a bounded linear Diophantine equation. Slices and transposes settle at once;
// contrived strides that exhaust the search throw InputError.
#pragma once

#include "driver/view.hpp"

#include <optional>

namespace weir::driver {

/// The bytes [begin, end) between which a view's elements lie, counted from its `data`.
struct Reach {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// None if the view is larger than any memory. The functions below need views that have one.
std::optional<Reach> reach_of(const View& view);

bool share_memory(const View& a, const View& b);

/// Whether two indices of the view name one element.
bool repeats_elements(const View& view);

} // namespace weir::driver
