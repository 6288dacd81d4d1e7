// Reshaping, and what is known of how NumPy would lay an array out, which decides whether that
// gives a view.
#pragma once

#include "frontend/arrays/tensor.hpp"

namespace weir::frontend {

/// The same elements in C order, in a shape that is known to have as many. A view gives a view.
Tensor reshaped(const Tensor& tensor, const Shape& shape);
/// As NumPy's function, which may copy. The number of elements is checked.
Tensor reshape(Builder& builder, const Tensor& tensor, const Shape& shape);
/// As `np.ascontiguousarray`.
Tensor contiguous(Builder& builder, const Tensor& tensor);
/// A copy of what NumPy may or may not copy. A program that could tell is refused.
Tensor perhaps_copied(Builder& builder, const Tensor& view);

/// Whether NumPy is known to put in C order what it computes from the tensor.
bool is_in_c_order(Builder& builder, const Tensor& tensor);

/// The indices of the element that is at `flat` in C order.
std::vector<Expr> unravel(Expr flat, const Shape& shape);
/// `product / divisor`, if their forms show that it is whole.
std::optional<Expr> exact_quotient(const Expr& product, const Expr& divisor);

} // namespace weir::frontend
