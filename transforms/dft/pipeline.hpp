// Any transform as a row of stages and complex transforms. Making one takes no more than a few
// divisions, so that even the quickest planner can follow the rules.
#pragma once

#include "transforms/dft/stage.hpp"

namespace weir::transforms::dft {

struct Link {
  /// Null for a complex transform of length n.
  const Stage* stage = nullptr;
  std::int64_t n = 1;
  /// The elements that it writes.
  std::int64_t outputs = n;
  /// The entries of the stage's table.
  std::int64_t factors = 0;
  std::int64_t m = n;
  int sign = -1;
  double weight = 1;

  bool has(Stage::Trait trait) const { return stage != nullptr && stage->has(trait); }
};

using Pipeline = std::vector<Link>;

/// With one complex transform, and no detour.
Pipeline pipeline_of(const Transform& transform);
std::int64_t complex_length(const Transform& transform);
/// With the recipe's detour.
Pipeline pipeline_of(const Transform& transform, const Recipe& recipe);

/// The one table of stages.
std::span<const Stage* const> stages();

inline Pipeline operator+(Pipeline first, const Pipeline& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Link complex_transform(std::int64_t n, int sign) {
  return {.n = n, .sign = sign};
}

} // namespace weir::transforms::dft
