// The containers that steps leave as they are: streams, and those that an Atomic changes.
#pragma once

#include "ir/graph.hpp"

namespace weir::transforms {

/// Refuses to let a step work on such a container.
void require_unpinned(const ir::Program& program, std::string_view container);

/// Refuses a step that has dropped, added or redirected a write to one, or changed its rank.
void require_pins_kept(const ir::Program& before, const ir::Program& after);

} // namespace weir::transforms
