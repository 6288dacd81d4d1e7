// Indexing by arrays of integers and by masks, with NumPy's rules for where their axes go.
#pragma once

#include "frontend/arrays/indexing.hpp"

namespace weir::frontend {

bool has_array(const std::vector<Index>& indices);

/// `tensor[indices]`, where some index is an array. A view gives a Picked place.
Tensor pick(Builder& builder, const Tensor& tensor, const std::vector<Index>& indices,
            const std::string& name);

} // namespace weir::frontend
