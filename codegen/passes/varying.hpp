// What differs between the lanes of a vector loop.
#pragma once

#include "ir/graph.hpp"

#include <unordered_set>

namespace weir::codegen {

/// The loop's index, and the scalars of its body whose values depend on it, or that only some lanes
/// assign.
class Varying {
public:
  /// Outside a vector loop, nothing varies.
  Varying() = default;
  explicit Varying(const ir::Loop& loop);

  const std::string& index() const { return index_; }
  bool has_scalar(const std::string& name) const { return scalars_.contains(name); }
  bool in(const ir::Expr& expr) const;
  /// If not, the expression's value in a lane follows from the lane's index.
  bool has_scalar_in(const ir::Expr& expr) const;
  /// How far an index moves from one lane to the next, if that is a constant.
  std::optional<std::int64_t> stride(const ir::Expr& expr) const;

private:
  using Set = std::unordered_set<std::string>;

  void add_scalars(const ir::Block& block, const Set& declared, bool is_masked);

  std::string index_;
  Set scalars_;
};

} // namespace weir::codegen
