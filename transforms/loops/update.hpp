// Recognises the stores that are reductions.
#pragma once

#include "ir/graph.hpp"

namespace weir::transforms {

/// The update that a store such as `x = x + v`, `x = x - v` or `x = min(v, x)` amounts to.
std::optional<ir::Write> as_update(const ir::Write& store);

/// The block with such stores to one container as updates. It computes the same.
ir::Block with_updates(const ir::Block& block, std::string_view container);

} // namespace weir::transforms
