// Recognises the stores that are reductions.
#pragma once

#include "ir/graph.hpp"

namespace weir::transforms {

/// The update that a store such as `x = x + v`, `x = x - v` or `x = min(v, x)` amounts to.
std::optional<ir::Write> as_update(const ir::Write& store);

} // namespace weir::transforms
