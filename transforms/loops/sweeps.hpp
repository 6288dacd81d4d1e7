// A time loop seen as sweeps over a grid: where each statement works along one axis, and how far
// its effects spread from one to the next.
#pragma once

#include "ir/cursor.hpp"

namespace weir::transforms {

/// One statement of the time loop's body.
struct Sweep {
  /// Its place on the axis: the index, in that dimension, of the first element that it writes.
  ir::Expr position;
  /// The map of its nest that moves the position by one in each iteration. Empty if none moves it,
  /// as in a boundary condition.
  std::string loop{};
  /// How far effects may have spread, either way, since the time step began.
  std::int64_t lag = 0;
};

struct Sweeps {
  std::vector<Sweep> statements;
  /// How far effects spread in a whole time step.
  std::int64_t reach = 0;
};

/// Two dependent runs of statements are never further apart on the axis than their lags differ,
/// with `reach` more for each time step between them. Refuses a loop of which that is not evident.
Sweeps require_sweeps(const ir::Cursor& time_loop, std::size_t axis);
/// Their `reach`, or nothing in place of a refusal.
std::optional<std::int64_t> reach_on(const ir::Cursor& time_loop, std::size_t axis);

} // namespace weir::transforms
