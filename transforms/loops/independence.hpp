// Making a map of a sequential loop.
#pragma once

#include "ir/cursor.hpp"

namespace weir::transforms {

/// The program with the named loops as maps. Where iterations share a container, its reductions
/// become updates, and a temporary that each fills before it reads it becomes private.
///
/// Refuses a loop that may still carry a dependence.
ir::Program with_maps(ir::Program program, const std::vector<std::string>& loops);

} // namespace weir::transforms
