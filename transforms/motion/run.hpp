// A run of neighbouring nodes: finding a name in it, and making an edited copy of the program.
#pragma once

#include "ir/analysis/access.hpp"
#include "ir/cursor.hpp"

namespace weir::transforms {

/// Work on a run costs in proportion to the run, however long the program is.
struct Run {
  ir::Cursor first;
  std::size_t size = 1;

  /// From `from` through `to`, which stand in one block.
  static Run between(const ir::Cursor& from, const ir::Cursor& to);

  std::span<const ir::Node> nodes() const;
  /// The node of the run's block that is or holds `inner`.
  ir::Cursor holder(const ir::Cursor& inner) const;
  /// The nodes at any depth whose own expressions mention the name, in order.
  std::vector<ir::Cursor> uses(std::string_view name) const;
  std::vector<ir::Access> accesses(std::string_view container = {}) const;
};

/// The node at this depth that is or holds the given one.
ir::Cursor ancestor(ir::Cursor cursor, std::size_t depth);
bool same_node(const ir::Cursor& a, const ir::Cursor& b);
bool encloses(const ir::Cursor& outer, const ir::Cursor& inner);
/// The innermost pair of nodes of one block that are or hold `a` and `b`.
std::pair<ir::Cursor, ir::Cursor> common_block(const ir::Cursor& a, const ir::Cursor& b);

/// The accesses of a node's own expressions, without those of its blocks.
std::vector<ir::Access> own_accesses(const ir::Cursor& cursor, std::string_view container = {});
std::vector<ir::Access> of_kind(std::vector<ir::Access> accesses, ir::Access::Kind kind);
std::vector<ir::Access> without_kind(std::vector<ir::Access> accesses, ir::Access::Kind kind);

/// Gets a use's place in the old program, and the node with its blocks already rewritten.
using UseRule = std::function<std::vector<ir::Node>(const ir::Cursor&, const ir::Node&)>;

/// Passes each of `run.uses(name)` through `rule`. Nodes that this leaves with nothing to do are
/// dropped, and library nodes that it changes beyond their form give way to their maps.
std::vector<ir::Node> rewrite_uses(const Run& run, std::string_view name, const UseRule& rule);

/// The node without its writes to a container.
ir::Node without_writes(const ir::Node& node, std::string_view container);

/// The program with the nodes of `replacement` in place of the run, and its locals declared there.
/// The temporary `retired`, if any, loses the declaration that it had.
ir::Program splice(const Run& run, ir::Block replacement, std::string_view retired = {});

} // namespace weir::transforms
