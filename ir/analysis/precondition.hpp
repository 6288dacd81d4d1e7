// Moves a condition out of its loops and branches, to where it can be checked once.
#pragma once

#include "ir/context.hpp"

namespace weir::ir {

/// The condition on the sizes and scalar parameters under which `condition` holds every time that
/// this point is reached. There is none if that depends on data, or is not affine enough to say.
std::optional<Expr> precondition(const Context& context, const Expr& condition);

} // namespace weir::ir
