// NumPy 2's rules for the type of a result, and conversions between types.
#pragma once

#include "frontend/arrays/tensor.hpp"

namespace weir::frontend {

/// In the order of promotion.
enum class Category : std::uint8_t { Bool, Integer, Float, Complex };
Category category(Type type);
Category category(const Tensor& tensor);

bool all_weak(const std::vector<Tensor>& operands);
/// As `np.result_type`.
Type common_type(const std::vector<Tensor>& operands);
/// The same, but wider if it would not hold an integer constant among the operands.
Type holding_type(const std::vector<Tensor>& operands);

WideInteger lowest(Type integer);
WideInteger highest(Type integer);

/// The value of a weak integer constant.
std::optional<WideInteger> exact_integer(const Tensor& tensor);
Tensor python_integer(WideInteger value);

/// As `astype`, but it refuses complex to real.
Expr convert(const Builder& builder, const Tensor& tensor, Type type);
/// The same, for an operand of arithmetic: a Python integer must fit the type.
Expr adopt(const Builder& builder, const Tensor& tensor, Type type);

} // namespace weir::frontend
