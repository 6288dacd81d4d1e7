// Recognises a batch of products that are too small to repay blocks and panels of their own.
#pragma once

#include "transforms/auto/nests/contraction.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms {

/// The leaf as a batch of plain products with no side known to be longer than `most`. Its rows and
/// columns are those of one product, also where an operand is shared and the batch could serve.
std::optional<Contraction> find_small_batch(const Leaf& leaf, std::int64_t most);

/// Those of the rows, columns and depth whose length is not known.
std::vector<ir::Loop> open_sides(const Contraction& batch);

/// Gives the nest, with the one that fills its result, a version for open sides of at most `most`.
/// That one keeps the names. Returns the innermost loop of the other.
std::optional<std::string> specialize_small(Planner& planner, const Contraction& batch,
                                            const Leaf& leaf, std::int64_t most);

} // namespace weir::transforms
