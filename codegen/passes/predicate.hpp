// Turns the branches in a vector loop into selects, so that all lanes take one path.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

///     if A[i] > 0:          taken = A[i] > 0
///         B[i] = A[i]       B[i] = A[i] if taken else B[i]
///
/// A branch stays if an access in it could leave its container, or meet another iteration's. On a
/// CPU it then runs under a mask, and so do those of a loop that is one vector and makes no update.
ir::Block predicate_branches(const ir::Block& block, const ir::Context& context,
                             const ir::Machine& machine, Names& names);

} // namespace weir::codegen
