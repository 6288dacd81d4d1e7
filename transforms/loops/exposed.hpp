// Whether some nodes may see the values that a container had before them.
#pragma once

#include "ir/analysis/access.hpp"

namespace weir::transforms {

/// The reads and updates of a container that no store before them, in the same run of these nodes,
/// certainly covers.
std::vector<ir::Access> exposed_reads(const ir::Context& context, std::span<const ir::Node> nodes,
                                      std::string_view container);

/// False only if the block certainly stores each element before it reads or updates it.
bool reads_first(const ir::Context& context, const ir::Block& block, std::string_view container);

} // namespace weir::transforms
