// Symbols and lengths that come from data, as those of a row of a sparse matrix do.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

/// The Lets at any depth whose values depend on data that the block reads.
std::vector<std::string> names_from_data(const Block& block);

/// Whether the length of a loop in the block depends on them.
bool has_length_from_data(const Loop& loop, const Block& around);

} // namespace weir::ir
