// Index arithmetic multiplied out, as far as it can be trusted not to overflow.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir::affine {

/// Sorted factors. A factor is anything but exact arithmetic: a symbol, a quotient, a hash.
using Monomial = std::vector<Expr>;

struct Polynomial {
  /// The constant term has the empty monomial.
  std::map<Monomial, std::int64_t> terms{};
  /// Whether some factor may be any int64 at all, so that further arithmetic may wrap.
  bool wild = false;
};

/// Equals `expr`, an int64, without wrapping. Arithmetic that may wrap stays whole, as one factor.
Polynomial expand(const Program& program, const Expr& expr);

/// Whether the expression is pure, and its only symbols are sizes.
bool is_of_sizes(const Program& program, const Expr& expr);

/// Whether an int64 holds every value of this type with room to spare.
bool is_narrow(Type type);

/// The value of a constant that is small enough to calculate with.
std::optional<std::int64_t> modest_constant(const Expr& expr);

} // namespace weir::ir::affine
