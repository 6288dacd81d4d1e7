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
  /// The container's last extent, if it is known.
  std::optional<std::int64_t> row_length{};

  bool varies_with(std::string_view loop) const { return ir::mentions(memlet, loop); }
  /// Whether the loop steps from one record to the next in memory.
  bool is_contiguous_in(std::string_view loop) const;
  /// Whether one loop walks along its rows while the other strides through it.
  bool is_transposed(std::string_view along, std::string_view across) const {
    return varies_with(along) && is_contiguous_in(along) && varies_with(across) &&
           !is_contiguous_in(across);
  }
};

/// The bytes of the largest type among them.
std::int64_t widest_element(std::span<const Operand> operands);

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
  /// Whether some operand is contiguous in the loop.
  bool walks_along(std::string_view loop) const;
  /// How well the loop would do as the fastest-moving one.
  int locality(std::string_view loop) const;
  /// The number of operations in the innermost body.
  std::size_t body_size() const;
};

/// Whether this is a loop that a step has placed, vectorised or unrolled.
bool is_scheduled(const ir::Node& node);

/// The innermost loops, less those of nests in which some loop has a schedule already.
std::vector<std::string> unscheduled_leaves(const ir::Program& program);
Leaf leaf_at(const ir::Program& program, std::string_view innermost);

/// The constant number of iterations, if there is one.
std::optional<std::int64_t> known_trips(const ir::Loop& loop);
/// The most iterations that it may have: the largest number, if no less is evident.
std::int64_t length(const ir::Loop& loop);

} // namespace weir::transforms
