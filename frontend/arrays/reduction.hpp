// Reductions. One is a value until its destination is known, so that it can accumulate there.
#pragma once

#include "frontend/arrays/tensor.hpp"

namespace weir::frontend {

struct Reduction {
  /// Has the type of the result, and the reduced axes last.
  Tensor source;
  /// Of the result: the leading axes of the source.
  Shape shape;
  /// The Wcr, or else a function that emits whatever combines two elements.
  std::variant<ir::Wcr, std::function<Expr(const Expr&, const Expr&)>> combine;
  /// If there is none, the first element starts.
  std::optional<Expr> start{};
  /// A contraction is plain maps rather than a Reduce node.
  bool is_contraction = false;
};

/// Reduces the marked axes with a Wcr, from its identity. Kept dimensions have extent 1.
Reduction reduce_axes(const Tensor& source, const std::vector<bool>& reduced, bool keep_dimensions,
                      const ir::Wcr& wcr);
void check_not_empty(Builder& builder, const Reduction& reduction);

/// `a @ b`.
Reduction matrix_product(Builder& builder, Tensor a, Tensor b);
/// A contraction that sums all axes but the first `rank`.
Reduction sum_of_terms(const Tensor& terms, std::size_t rank);

Tensor materialise(Builder& builder, const Reduction& reduction, const Hint& hint);
void store(Builder& builder, const Tensor& target, const Reduction& reduction,
           const std::string& stem);

} // namespace weir::frontend
