// Footprint: which elements of a container do some accesses touch?
//
// In each query the accesses are to one container and their contexts extend `shared`. The answer
// holds for every value of the symbols of `shared`, and ranges over all deeper ones.
#pragma once

#include "ir/analysis/access.hpp"

namespace weir::ir {

/// The indices [begin, end) of one dimension, in the symbols of the shared context.
struct Interval {
  Expr begin;
  Expr end;
};

struct Footprint {
  /// Holds every element touched and lies within the container. A dimension whose index is not
  /// affine is taken whole. If nothing is touched, some interval may still have elements.
  std::vector<Interval> box;
  /// Whether every element of the box is certainly touched.
  bool exact = false;
};

Footprint footprint(const Context& shared, std::span<const Access> accesses);

/// True only if `cover` certainly touches every element that `covered` may touch.
bool covers(const Context& shared, std::span<const Access> cover, std::span<const Access> covered);

/// True only if no element is touched twice, by one access or by two.
bool touches_once(const Context& shared, std::span<const Access> accesses);

} // namespace weir::ir
