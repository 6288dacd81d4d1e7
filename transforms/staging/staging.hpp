// How a buffer stands in for a container during a run of nodes: its shape, and which element of the
// container each of its elements holds.
#pragma once

#include "ir/analysis/access.hpp"
#include "ir/cursor.hpp"

namespace weir::transforms {

/// Neighbouring nodes, and the container that they are to reach through a buffer.
struct Site {
  ir::Context context;
  ir::Block nodes;
  ir::Container original;
  std::string buffer;
};

/// A loop of a copy, which runs along one dimension of the buffer.
struct Axis {
  ir::Loop loop;
  std::size_t dimension;
};

/// Two Memlets, in the indices of the axes.
struct Element {
  ir::Expr original;
  ir::Expr buffered;
  ir::Expr guard = ir::boolean(true);
};

/// What a copy moves, in either direction. It stays within both containers.
struct Transfer {
  std::vector<Axis> axes{}; // outermost first
  std::vector<Element> elements{};
};

struct Staging {
  std::vector<ir::Expr> shape{};
  /// The site's nodes, with accesses to the buffer in place of those that are `replaced`.
  ir::Block nodes{};
  std::vector<ir::Access> replaced{};
  Transfer all{};
  /// Holds at least what the replaced accesses write.
  Transfer written{};
  /// Whether it is known that no two elements of the buffer stand for the same one.
  bool distinct = true;
};

/// The buffer is the box around the footprint, without its dimensions of extent 1.
Staging stage_box(const Site& site);

/// The buffer has a dimension for each of these loops, which are nested within the site. It
/// replaces the accesses whose indices vary with them alone. Several different ones get one more
/// dimension, just before the last.
Staging stage_packed(const Site& site, const std::vector<ir::Cursor>& order);

/// A dimension of a buffer. Padding it to a constant lets edge tiles run like the others.
struct Extent {
  ir::Expr exact;
  std::optional<std::int64_t> most;
};

std::optional<std::int64_t> most_of(const ir::Context& context, const ir::Expr& extent);
/// The constant maxima where there are any, unless that would waste much memory.
std::vector<ir::Expr> padded_shape(const ir::Context& context, const std::vector<Extent>& extents);

/// Those that store or update.
std::vector<ir::Access> writes_among(std::vector<ir::Access> accesses);

// Maps that carry out a transfer. Their loops are named `prefix_0`, `prefix_1`, ... by dimension.

ir::Block copy_in(const Site& site, const Transfer& transfer, std::string_view prefix);
ir::Block copy_out(const Site& site, const Transfer& transfer, const std::optional<ir::Wcr>& wcr,
                   std::string_view prefix);
/// Stores the value in the whole buffer, padding included.
ir::Block fill(const Site& site, const Staging& staging, const ir::Expr& value,
               std::string_view prefix);

} // namespace weir::transforms
