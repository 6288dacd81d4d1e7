// The size of a nest once its loops are unrolled, which the limit on operations bounds.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

bool exceeds_limit_when_unrolled(const Node& node);

} // namespace weir::ir
