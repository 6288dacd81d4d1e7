// The part of a system of constraints that must be solved again when a point fails some of them.
// The rest shares no variable with it, and keeps its values.
#pragma once

#include "ir/analysis/affine/formula.hpp"

#include <span>

namespace weir::ir::affine {

struct Subsystem {
  /// Its variables' numbers in the whole system. The constraints number them from 0.
  std::vector<std::size_t> variables;
  std::vector<Constraint> constraints;
};

/// The failed constraint, and all that shared variables tie to it.
Subsystem subsystem_of(const Constraint& failed, std::span<const Constraint* const> all,
                       std::size_t variables);

} // namespace weir::ir::affine
