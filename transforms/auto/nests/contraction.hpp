// Recognises a contraction by its indices alone: any types, any layouts, any semiring.
#pragma once

#include "transforms/auto/nests/leaf.hpp"

namespace weir::transforms {

/// `result[row, column] op= f(left[row, depth], right[depth, column])`, in any order of indices,
/// with any number of each kind of operand, and perhaps inside further loops.
struct Contraction {
  ir::Loop row;
  ir::Loop column;
  ir::Loop depth;
  /// The nest's other loops: over results, over long sums, and over short ones.
  std::vector<ir::Loop> batches{};
  std::vector<ir::Loop> outer_sums{};
  std::vector<ir::Loop> inner_sums{};

  std::vector<Operand> results{};
  std::vector<Operand> left{};  // vary with the row, not the column
  std::vector<Operand> right{}; // vary with the column, not the row
  /// Whether each update is one fused multiply-add for each product, needing no spare register.
  bool is_multiply_add = false;
};

std::optional<Contraction> find_contraction(const Leaf& leaf);

} // namespace weir::transforms
