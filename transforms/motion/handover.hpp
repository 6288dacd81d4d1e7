// The statement that hands a temporary's final values over to another container.
#pragma once

#include "transforms/motion/inverse.hpp"
#include "transforms/motion/lifetime.hpp"

namespace weir::transforms {

/// A tasklet with one write, alone in a perfect nest, that comes after every write of the temporary
/// and reads each of its elements in exactly one iteration.
struct Handover {
  ir::Cursor place;
  ir::Cursor nest;
  ir::Write write;
  ir::Expr source;
  Inverse inverse;

  const std::string& destination() const { return write.target.name(); }
  /// The element of the destination that an element of the temporary goes to.
  ir::Expr destination_of(const ir::Expr& element) const {
    return inverse.at(element, write.target);
  }
};

/// Refuses unless the tasklet at `place` is one.
Handover require_handover(const Lifetime& lifetime, const ir::Cursor& place);
/// Refuses if two iterations write one element of the destination.
void require_distinct_targets(const Handover& handover);

/// The different memlets of a container in an expression.
std::vector<ir::Expr> memlets_of(const ir::Expr& expr, std::string_view container);
/// The nest with another write in place of each of its tasklets', and no library node around it.
ir::Block with_write(const ir::Node& nest, const ir::Write& write);

} // namespace weir::transforms
