// An access as seen from an enclosing point of the program.
#pragma once

#include "ir/analysis/access.hpp"

namespace weir::ir {

struct Site {
  const Access* access;
  /// Those between the enclosing point and the access.
  std::vector<Fact> facts;
  std::vector<Expr> indices;
};

/// Takes each Checked for its index: after a fault, results are unspecified. That is no ground for
/// the size of a buffer.
Site faultless_site(const Context& shared, const Access& access);

/// The same, without those that repeat an earlier one.
std::vector<Site> faultless_sites(const Context& shared, std::span<const Access> accesses);

/// Equal for two sites that touch the same elements under the same conditions.
std::vector<Expr> signature(const Site& site);

} // namespace weir::ir
