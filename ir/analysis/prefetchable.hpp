// Whether a loop may fill a buffer for its next iteration while this one still reads it.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

/// The position in the loop's body of the copy that may run an iteration ahead, or else the reason
/// why there is none.
///
/// The body declares the buffer, and starts with copies into its locals. One of them fills the
/// buffer from containers that the loop does not write, and the nodes after it only read it.
std::variant<std::size_t, std::string> prefetchable_fill(const Loop& loop,
                                                         const std::string& buffer);

} // namespace weir::ir
