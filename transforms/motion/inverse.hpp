// From an element back to the one iteration of a nest that touches it.
#pragma once

#include "ir/cursor.hpp"

namespace weir::transforms {

class Inverse {
public:
  /// For a memlet of the node at `place`, over the loops around it at `depth` and deeper. There is
  /// none if the indices do not determine each loop's, or if whether the node runs depends on data.
  static std::optional<Inverse> of(const ir::Expr& memlet, const ir::Cursor& place,
                                   std::size_t depth);

  /// An expression of the nest, as it is in the iteration that touches the memlet `element`.
  ir::Expr at(const ir::Expr& element, const ir::Expr& expr) const;
  /// Whether there is such an iteration.
  ir::Expr exists(const ir::Expr& element) const { return at(element, condition_); }

private:
  bool solve(const ir::Expr& memlet, std::vector<const ir::Loop*>& unknown);

  // Both are in terms of one placeholder for each dimension's index.
  ir::Substitution indices_;
  ir::Expr condition_ = ir::boolean(true);
};

} // namespace weir::transforms
