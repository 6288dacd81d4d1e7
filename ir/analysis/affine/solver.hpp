// Solves and projects formulas, with isl. Each call has its own limit on work, and says when it has
// given up.
#pragma once

#include "ir/analysis/affine/model.hpp"
#include "ir/simplify.hpp"

namespace weir::ir::affine {

struct Solution {
  enum class Outcome : std::uint8_t { None, Found, GaveUp };

  Outcome outcome = Outcome::None;
  Point point{};

  bool possible() const { return outcome != Outcome::None; }
};

/// A point where the formula and all the model's definitions hold.
Solution solve(const Model& model, const Formula& formula);

/// `form >= 0`, or `form == 0`, in the meanings of variables. A bool is cast to int64.
struct Condition {
  Linear form;
  bool is_equality = false;
};

/// Holds where all the conditions of some piece do.
using Piece = std::vector<Condition>;
using Shadow = std::vector<Piece>;

/// The values of the other symbols for which some values of the `hidden` ones satisfy the formula.
/// There is no result if that depends on data, or on the hidden symbols in a way that is not
/// affine.
std::optional<Shadow> exact_shadow(const Model& model, const Formula& formula,
                                   std::span<const std::string> hidden);

/// Holds the above, and has no strides.
std::optional<Shadow> convex_shadow(const Model& model, const Formula& formula,
                                    std::span<const std::string> hidden);

} // namespace weir::ir::affine
