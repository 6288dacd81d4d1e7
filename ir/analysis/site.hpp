// An access as seen from an enclosing point of the program.
#pragma once

#include "ir/analysis/access.hpp"

namespace weir::ir {

/// An index is `offset` plus a multiple of `modulus`, or just `offset` if that is 0.
struct Residue {
  std::int64_t modulus = 0;
  std::int64_t offset = 0;
};

struct Site {
  const Access* access;
  /// Those between the enclosing point and the access.
  std::vector<Fact> facts;
  std::vector<Expr> indices;
  std::vector<Residue> residues{};
};

/// Takes each Checked for its index: after a fault, results are unspecified. That is no ground for
/// the size of a buffer.
Site faultless_site(const Context& shared, const Access& access);

/// The same, without those that repeat an earlier one.
std::vector<Site> faultless_sites(const Context& shared, std::span<const Access> accesses);

/// Tells most pairs that never meet at a glance, such as `A[2 * i]` and `A[2 * j + 1]`.
bool evidently_apart(const Site& a, const Site& b);

/// Equal for two sites that touch the same elements under the same conditions.
std::vector<Expr> signature(const Site& site);

} // namespace weir::ir
