// Any transform as a row of stages and complex transforms. Making one takes no more than a few
// divisions, so that even the quickest planner can follow the rules.
#pragma once

#include "transforms/dft/stage.hpp"

#include <array>

namespace weir::transforms::dft {

/// A stage's table: entry k is `scale` times a root of unity, whose exponent is a polynomial in k.
struct Factors {
  /// The last two are for convolutions, and so are transformed and divided by their count.
  enum class Form : std::uint8_t {
    Plain,
    Mirrored, // at the distance from k to either end, and 0 where that is the link's n or more
    Permuted, // at `order(-k)`
  };

  std::int64_t count = 0;
  std::int64_t period = 1;
  /// From the constant on.
  std::array<std::int64_t, 3> polynomial{};
  std::complex<double> scale = 1;
  Form form = Form::Plain;

  /// Of exp(-2 pi i / period), and negative for its conjugate.
  template <class Index>
  Index exponent(const Index& k) const {
    return polynomial[0] + k * (polynomial[1] + k * polynomial[2]);
  }
};

struct Link {
  /// Null for a complex transform of length n.
  const Stage* stage = nullptr;
  std::int64_t n = 1;
  /// The elements that it writes.
  std::int64_t outputs = n;
  std::int64_t m = n;
  Factors factors{};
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
