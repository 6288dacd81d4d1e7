// What every format shows of a graph beyond its nodes: states, whole maps, and the names of things.
#pragma once

#include "ir/graph.hpp"

#include <array>

namespace weir::ir {

/// Whether the node belongs to a state: anything but control flow and checks.
bool is_dataflow(const Node& node);

/// The block's nodes, cut into states and single nodes of control flow.
std::vector<std::span<const Node>> states_and_control(const Block& block);

/// A Loop node, and the loops joined to it as further parameters of one map.
std::vector<const Node*> joined_loops(const Node& loop);

/// "tasklet", "map", "for", "if" and so on.
std::string_view kind_name(const Node& node);

/// "Copy", or "Dft(forward, N)".
std::string label_of(const Library& library);

/// "begin:end" or "begin:end:step".
std::string range_text(const Loop& loop);

// In the order of their enumerations.
inline constexpr std::array<std::string_view, 4> complex_layout_names{"interleaved", "planar",
                                                                      "split", "blocked"};
inline constexpr std::array<std::string_view, 7> storage_names{
    "automatic", "heap", "stack", "register", "shared", "double_shared", "stream"};
inline constexpr std::array<std::string_view, 5> placement_names{"default", "sequential",
                                                                 "parallel", "block", "thread"};
inline constexpr std::array<std::string_view, 3> library_names{"Copy", "Reduce", "Dft"};
inline constexpr std::array<std::string_view, 3> atomic_names{"add", "min", "cas"};

template <class Enum, std::size_t count>
std::string_view name_in(const std::array<std::string_view, count>& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

} // namespace weir::ir
