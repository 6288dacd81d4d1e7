// Questions about integer expressions at a point of a program.
#pragma once

#include "ir/context.hpp"

namespace weir::ir {

/// True only if the condition certainly holds there.
bool prove(const Context& context, const Expr& condition);

/// A constant that the expression never exceeds there, the least that can be found.
std::optional<std::int64_t> constant_maximum(const Context& context, const Expr& expr);

/// Also drops the clamps, wraps and conditions that the context decides.
Expr simplify(const Context& context, const Expr& expr);
/// Also drops the branches and checks that the context decides, and loops that never run.
/// `context` is that of the block's nodes, so the block's locals are in scope.
Block simplify(const Context& context, const Block& block);

} // namespace weir::ir
