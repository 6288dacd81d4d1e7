// Starts long vector loops at an aligned store. A vector that straddles two cache lines costs two
// accesses, which is felt where the data is in the cache: in the sweeps of a time loop.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

ir::Block align_stores(const ir::Block& block, const ir::Context& context, Names& names);

} // namespace weir::codegen
