// A position in a program's body, from which to look around and to make an edited copy.
#pragma once

#include "ir/context.hpp"

namespace weir::ir {

/// Refers to its program, which must outlive it.
class Cursor {
public:
  /// At a top-level node.
  Cursor(const Program& program, std::size_t index);

  const Program& program() const { return *program_; }
  const Node& node() const { return block().nodes[index()]; }
  /// The block that holds the node, and the node's position in it.
  const Block& block() const { return *path_.back().block; }
  std::size_t index() const { return path_.back().index; }
  std::size_t depth() const { return path_.size(); }

  std::optional<Cursor> parent() const;
  Cursor sibling(std::size_t index) const;
  Cursor child(std::size_t index = 0, std::size_t which_block = 0) const;

  /// What holds where the node stands, outside it.
  Context context() const;

  /// The program with these nodes in place of this one.
  Program replace(std::vector<Node> nodes) const;
  /// The program with another block in place of `block()`.
  Program replace_block(Block block) const;

private:
  struct Hop {
    const Block* block;
    std::size_t which; // the block's position in its node
    std::size_t index;
  };

  const Program* program_;
  std::vector<Hop> path_;
};

/// Every node, at any depth, parents first.
std::vector<Cursor> all_nodes(const Program& program);
std::optional<Cursor> find_loop(const Program& program, std::string_view index);
/// The nodes whose own expressions mention the name, in order.
std::vector<Cursor> find_uses(const Program& program, std::string_view name);
/// The same, among one node and those inside it.
std::vector<Cursor> find_uses(const Cursor& within, std::string_view name);
/// Whether the node's own expressions mention the name.
bool uses_itself(const Node& node, std::string_view name);
/// The first node of the block that declares this local.
std::optional<Cursor> find_scope(const Program& program, std::string_view local);

} // namespace weir::ir
