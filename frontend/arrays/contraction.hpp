// Sums of products over labelled axes, as in `np.einsum`.
#pragma once

#include "frontend/arrays/reduction.hpp"

namespace weir::frontend {

/// A tensor, and a label for each of its axes.
struct Factor {
  Tensor tensor;
  std::string labels;
};

/// Multiplies the factors, and sums over the labels that `result` lacks. If there is one factor and
/// nothing to sum, a view gives a view.
std::variant<Tensor, Reduction> contract(Builder& builder, std::vector<Factor> factors,
                                         const std::string& result);

} // namespace weir::frontend
