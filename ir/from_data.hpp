// What depends on data, as the length of a row of a sparse matrix does.
#pragma once

#include "ir/graph.hpp"

#include <set>

namespace weir::ir {

/// The Lets at any depth whose values depend on data that the block reads.
std::vector<std::string> names_from_data(const Block& block);

/// Whether the length of a loop in the block depends on them.
bool has_length_from_data(const Loop& loop, const Block& around);

/// The containers that decide which nodes run, which elements they touch and whether a check fails,
/// and those from which they are computed.
std::set<std::string> steering_containers(const Program& program);

/// Whether the node itself, rather than its blocks, changes one of them.
bool changes_any(const Node& node, const std::set<std::string>& containers);

} // namespace weir::ir
