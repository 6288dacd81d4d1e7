// Whether some nodes may see the values that a container had before them.
#pragma once

#include "ir/context.hpp"

namespace weir::transforms {

/// False only if the block certainly stores each element before it reads or updates it.
bool reads_first(const ir::Context& context, const ir::Block& block, std::string_view container);

} // namespace weir::transforms
