// New names for what a step creates in several pieces.
#pragma once

#include "ir/traverse.hpp"

namespace weir::transforms {

/// Gives names that are free in a program, and never the same one twice.
class FreshNames {
public:
  explicit FreshNames(const ir::Program& program) : program_(&program) {}

  /// `base` if it is free, else the first free one of `base_2`, `base_3`, ...
  std::string take(const std::string& base);
  /// A copy of the block in which everything that it declares has a new name.
  ir::Block copy(const ir::Block& block);

private:
  const ir::Program* program_;
  std::set<std::string> taken_;
};

} // namespace weir::transforms
