// Loops whose length comes from data, as over a row of a sparse matrix.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

/// Whether the length of a loop in this block depends on data that the block reads.
bool is_ragged(const Loop& loop, const Block& around);

} // namespace weir::ir
