// Indexing, slicing and rearranging axes. Each gives a view of a view.
#pragma once

#include "frontend/arrays/tensor.hpp"

namespace weir::frontend {

/// Its parts are pure.
struct Slice {
  std::optional<Expr> start{};
  std::optional<Expr> stop{};
  std::optional<Expr> step{};

  bool operator==(const Slice&) const = default;
};

/// Python's `None`, which as an index is a new axis.
struct None {
  bool operator==(const None&) const = default;
};

struct Ellipsis {
  bool operator==(const Ellipsis&) const = default;
};

/// A Tensor here holds integers, or is a mask.
using Index = std::variant<Tensor, Slice, None, Ellipsis>;

/// `tensor[indices]`, where no index is an array. A single element is a view of rank 0. `name` is
/// for messages.
Tensor subscript(Builder& builder, const Tensor& tensor, std::vector<Index> indices,
                 const std::string& name);

/// Where along an axis each of the integers in `index` points, as a formula over their shape that
/// is checked when it is evaluated.
Expr index_along(Builder& builder, const Tensor& tensor, std::size_t axis, const Tensor& index,
                 const std::string& name);

/// For each axis of a result, the axis that it comes from; none stands for a new one of extent 1.
using AxisOrder = std::vector<std::optional<std::size_t>>;
AxisOrder same_order(std::size_t rank);
Tensor arrange(const Tensor& tensor, const AxisOrder& order);

/// `len(range(begin, end, step))`, but not clamped at 0. The step is not 0.
Expr range_length(const Expr& begin, const Expr& end, const Expr& step);

} // namespace weir::frontend
