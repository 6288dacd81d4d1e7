// Chooses what the loops of an array statement run over, so that its indices stay affine.
#pragma once

#include "frontend/arrays/tensor.hpp"

namespace weir::frontend {

/// Formulas that one nest evaluates at each position of a shape.
struct Sweep {
  Shape shape;
  std::vector<Expr> formulas;

  Expr at(std::size_t formula, const std::vector<Expr>& indices) const;
};

/// Splits the axes, from `first` on, that a reshape has merged: `A[k // M, k % M]` over `N * M`
/// becomes `A[i, j]` over `(N, M)`.
Sweep unmerged(const Builder& builder, Sweep sweep, std::size_t first);

/// A sweep with the axes of a mask in place of one that ran over what the mask selects. The last
/// formula is the mask.
struct MaskedSweep : Sweep {
  /// The container that says how many elements the mask selects before each of its blocks. Without
  /// one, the elements are taken in order.
  std::optional<std::string> starts{};

  /// Whether a formula needs to know how many elements the mask has selected so far.
  bool counts() const;
};

/// There is none unless the formulas index by a Selection along this axis, and its mask still has
/// the value that it had.
std::optional<MaskedSweep> over_mask(Builder& builder, const Sweep& sweep, std::size_t axis);
/// The same whatever the mask's value now, to tell which elements the formulas name.
std::optional<MaskedSweep> over_former_mask(Builder& builder, const Sweep& sweep, std::size_t axis);

/// Gives `body` the values of the formulas wherever the mask holds. The sweep has only its axes.
void emit_selected(Builder& builder, const MaskedSweep& sweep, const std::string& stem,
                   const std::function<void(const std::vector<Expr>&)>& body);

/// The selection of a mask's elements. It costs nothing unless its count or coordinates are used.
Selection selection_of(Builder& builder, const Tensor& mask);
/// As `np.nonzero`.
std::vector<Tensor> coordinates_of(Builder& builder, const Selection& selection);

} // namespace weir::frontend
