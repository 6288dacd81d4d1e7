// What one run of a node moves and computes, in the symbols of the place where it stands.
#pragma once

#include "ir/analysis/footprint.hpp"

namespace weir::ir {

/// A count for people to read. It takes no care of ranges whose end lies before their beginning.
struct Count {
  /// Empty if no bound is known, as when the count depends on data.
  std::optional<Expr> value = Expr(0);
  /// Otherwise it is an upper bound.
  bool exact = true;
};

/// "N * M", "at most N * M" or "unknown".
std::string to_string(const Count& count);

/// All of a node's accesses of one kind to one container.
struct Traffic {
  std::string container;
  Access::Kind kind;
  std::optional<Wcr> wcr;
  Footprint footprint;
  /// How many times an element is touched.
  Count volume;
};

/// In order of first access.
std::vector<Traffic> traffic(const Context& context, const Node& node);

/// "0:N, i".
std::string subset_text(const Footprint& footprint);

/// The size of the footprints of all the containers that the node touches but does not declare.
Count footprint_bytes(const Context& context, const Node& node);

/// Operations on values, updates included. Indices and conversions are free, a complex
/// product counts as six, and any other complex operation as two.
Count operation_count(const Node& node);

} // namespace weir::ir
