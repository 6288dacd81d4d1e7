// The stretch of a program in which a temporary holds values.
#pragma once

#include "transforms/motion/run.hpp"
#include "transforms/step.hpp"

namespace weir::transforms {

struct Lifetime {
  ir::Container container;
  /// The innermost run that holds every use, and that no value of the temporary enters or leaves.
  /// It may lie deeper than the declaration, but never inside a library node.
  Run run;
  std::vector<ir::Cursor> uses;
  /// Whether the run's own block has the declaration.
  bool is_declared_there = true;

  const std::string& name() const { return container.name; }
};

/// Refuses a name that is not a temporary in use.
Lifetime lifetime_of(const ir::Program& program, std::string_view name);

std::optional<ir::Cursor> first_reader(const Lifetime& lifetime);

/// `step(T)` for each temporary.
Schedule for_each_temporary(const ir::Program& program, std::string_view step);

} // namespace weir::transforms
