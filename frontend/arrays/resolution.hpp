// Turns a user's function of two numbers into a write-conflict resolution.
#pragma once

#include "frontend/graph/builder.hpp"

namespace weir::frontend {

/// The function as a Wcr, if it is one formula of its two arguments alone. One that spells out a
/// known operation, as `a if a < b else b` does, becomes that operation.
std::optional<ir::Wcr>
as_wcr(Builder& builder, const std::function<Expr(const Expr&, const Expr&)>& combine, Type type);

} // namespace weir::frontend
