// Arithmetic on the bounds of loops that depend on other loops.
#pragma once

#include "ir/context.hpp"

#include <span>

namespace weir::transforms {

/// Whether a bound of the loop mentions the name.
bool depends_on(const ir::Loop& loop, std::string_view name);
/// Whether no loop's bounds depend on another of them.
bool is_rectangular(std::span<const ir::Loop> loops);

/// Values that the expression never falls below or exceeds while the loops run, in symbols other
/// than their indices. The loops come outermost first. Refuses an expression that has none.
ir::Expr least(const ir::Expr& expr, std::span<const ir::Loop> loops);
ir::Expr greatest(const ir::Expr& expr, std::span<const ir::Loop> loops);

/// The loop without its iterations before `first`.
ir::Loop starting_from(ir::Loop loop, const ir::Expr& first);

/// Simplifies the bounds where the loop stands, and keeps a constant maximum trip count evident.
ir::Loop tidied(const ir::Context& context, ir::Loop loop);

} // namespace weir::transforms
