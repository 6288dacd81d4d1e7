// Checks the structure that graph.hpp promises: names, scopes, types, ranks, forms and limits.
#pragma once

#include "ir/graph.hpp"
#include "ir/limits.hpp"

namespace weir::ir {

/// How deep nodes, and expressions, may nest in a graph. One level of source makes several.
inline constexpr std::size_t graph_nesting = 5 * limits::nesting;

/// The refusal of anything deeper.
std::string too_deep_message();

/// Of the setup and the body, before any unrolling.
std::size_t operations_in(const Program& program);

/// Throws InputError at the first node or container that breaks an invariant. Ranges of indices
/// and races are left to `make_safe`.
void validate(const Program& program);

} // namespace weir::ir
