// Element-wise operations with broadcasting and promotion. They compose formulas, and store an
// operand only where that saves work or keeps a formula small.
#pragma once

#include "frontend/arrays/tensor.hpp"

namespace weir::frontend {

/// As Python's operator: the result is weak if all the operands are.
Tensor operate(Builder& builder, Op op, std::vector<Tensor> operands);
/// As NumPy's function.
Tensor ufunc(Builder& builder, Op op, std::vector<Tensor> operands);

using Formula = std::function<Expr(const std::vector<Tensor>&)>;
/// Broadcasts the operands, and gives `formula` an element of each.
Tensor elementwise(Builder& builder, std::vector<Tensor> operands, const Formula& formula);

Tensor astype(Builder& builder, const Tensor& tensor, Type type);
Tensor where(Builder& builder, const Tensor& condition, const Tensor& then,
             const Tensor& otherwise);
/// For Real or Imag. A part of a view is a view.
Tensor complex_part(Op part, const Tensor& tensor);

/// The type in which NumPy evaluates an elementary function of this one.
Type inexact_type(Type type);
/// The operation that stands for `op` on bools, where `+` is `or` and `*` is `and`.
Op on_bools(Op op);

} // namespace weir::frontend
