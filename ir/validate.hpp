// Checks the structure that graph.hpp promises: names, scopes, types, ranks, forms and limits.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

/// Throws InputError at the first node or container that breaks an invariant. Ranges of indices
/// and races are left to `make_safe`.
void validate(const Program& program);

} // namespace weir::ir
