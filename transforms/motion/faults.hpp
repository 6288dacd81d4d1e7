// Which code can raise a run-time fault, so that no step loses one or adds one.
#pragma once

#include "ir/graph.hpp"

#include <span>

namespace weir::transforms {

bool may_fault(const ir::Expr& expr);
bool may_fault(const ir::Write& write);
/// At any depth.
bool may_fault(const ir::Node& node);

/// Whether every index that `before` checks is checked in `after` too.
bool keeps_checks(const ir::Expr& before, const ir::Expr& after);

/// Whether an Exit may leave these nodes before their end.
bool may_leave(std::span<const ir::Node> nodes);

} // namespace weir::transforms
