// Interval arithmetic on index expressions, with ends that are expressions too.
#pragma once

#include "ir/graph.hpp"

#include <span>

namespace weir::ir {

/// Both ends are included. One that is absent is not known.
struct Range {
  std::optional<Expr> least{};
  std::optional<Expr> most{};
};

/// Holds every value of the expression while the symbol stays in its range.
Range range_of(const Expr& expr, std::string_view name, const Range& range);

/// Likewise while the loops run, in symbols other than their indices. The outermost comes first.
Range range_of(const Expr& expr, std::span<const Loop> loops);

} // namespace weir::ir
