// The innermost nests of a program, where its time goes, and how they walk through memory.
#pragma once

#include "ir/analysis/access.hpp"
#include "ir/cursor.hpp"

namespace weir::transforms {

/// An array element that a leaf touches.
struct Operand {
  ir::Expr memlet;
  bool is_written;
  /// The indices in memory order, less the constant ones at the end, which pick a field of a
  /// record.
  std::vector<ir::Expr> indices;

  /// A complex number whose parts lie far apart.
  bool has_two_planes = false;

  bool varies_with(std::string_view loop) const { return ir::mentions(memlet, loop); }
  /// Whether the loop steps from one record to the next in memory.
  bool is_contiguous_in(std::string_view loop) const;
};

/// A loop with no loop inside it, and the loops around it that hold no other such loop.
struct Leaf {
  /// Outermost first.
  std::vector<ir::Loop> loops;
  /// The loops from this one on are nested perfectly.
  std::size_t perfect_from = 0;
  /// Each one once.
  std::vector<Operand> operands{};
  /// The containers that the innermost body updates, other than its own locals.
  std::vector<ir::Expr> updated{};

  const ir::Block& body() const { return loops.back().body; }
  std::span<const ir::Loop> perfect_loops() const { return std::span(loops).subspan(perfect_from); }
  /// Whether some update comes back to the same element in each iteration of the loop.
  bool reduces_over(std::string_view loop) const;
};

/// The innermost loops, less those of nests in which some loop has a schedule already.
std::vector<std::string> unscheduled_leaves(const ir::Program& program);
Leaf leaf_at(const ir::Program& program, std::string_view innermost);

/// The constant number of iterations, if there is one.
std::optional<std::int64_t> known_trips(const ir::Loop& loop);

} // namespace weir::transforms
