// Running the iterations of a perfect nest in another order: the check that tiling and interchange
// share.
#pragma once

#include "ir/cursor.hpp"

namespace weir::transforms {

/// A loop of the new nest. Its body is ignored.
struct Level {
  ir::Loop loop;
  /// The level in the old nest, from 0, of the loop that it is or whose tiles it counts.
  std::size_t origin;
};

/// Puts new loops, outermost first, in place of those that begin at the cursor. They must run the
/// old iterations once each, under the old indices.
///
/// Refuses if that may reverse a dependence. A map that comes to carry one is demoted.
ir::Program reorder(const ir::Cursor& outermost, std::vector<Level> levels);

} // namespace weir::transforms
