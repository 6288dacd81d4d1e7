// A program as a still picture, in the notation of SDFGs.
#pragma once

#include "ir/graph.hpp"

namespace weir::viewer {

/// In Graphviz's language. Writing it needs no Graphviz.
std::string to_dot(const ir::Program& program);

/// Throws InputError if Graphviz is missing.
std::string to_svg(const ir::Program& program);

} // namespace weir::viewer
