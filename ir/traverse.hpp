// Walking and rebuilding the graph, without naming each kind of node.
#pragma once

#include "ir/graph.hpp"

#include <set>

namespace weir::ir {

using ExprRule = std::function<Expr(const Expr&)>;

// One node, without descending.

/// The node's blocks; an If has `then` and `otherwise`.
std::vector<const Block*> blocks(const Node& node);
/// Rebuilds each block, given its position in `blocks(node)`.
Node map_blocks(const Node& node, const std::function<Block(const Block&, std::size_t)>& rule);
/// The node's own expressions, the targets of its writes included.
std::vector<Expr> expressions(const Node& node);
Node map_expressions(const Node& node, const ExprRule& rule);
/// The index of a Loop, the name of a Let, the label of a Region, or the count of a Consume.
std::optional<std::string> declared_name(const Node& node);
/// The memlets that it changes. They are among its expressions.
std::vector<Expr> targets(const Node& node);
/// The tasklet's write, if the node is a tasklet with just one; else null.
const Write* sole_write(const Node& node);
/// Whether its own expressions read the container, other than for a tasklet to update it.
bool reads(const Node& node, std::string_view container);
/// Whether the container is that of one of its targets.
bool writes(const Node& node, std::string_view container);
/// A Loop or a While.
bool repeats(const Node& node);
/// A While, or a Consume that runs until its stream is empty.
bool repeats_on_data(const Node& node);

// Whole blocks.

/// Visits every node at any depth, parents first.
void for_each(const Block& block, const std::function<void(const Node&)>& visit);
/// Visits every memlet at any depth, whether it is read or written.
void for_each_memlet(const Block& block, const std::function<void(const Expr&)>& visit);
bool any_node(const Block& block, const std::function<bool(const Node&)>& predicate);
/// Whether a node of this kind stands at any depth.
template <class Kind>
bool holds(const Block& block) {
  static const unsigned bit = 1U << Node::Kind(Kind{}).index();
  return (block.census().kinds & bit) != 0;
}
/// Replaces each node by any number of nodes, children first.
Block rewrite_nodes(const Block& block, const std::function<std::vector<Node>(const Node&)>& rule);
/// Passes each whole expression through `rule`, write targets and shapes included.
Block rewrite_expressions(const Block& block, const ExprRule& rule);
/// Passes each Memlet of one container through `rule`, whether it is read or written.
Block rewrite_memlets(const Block& block, std::string_view container, const ExprRule& rule);
/// Replaces symbols, and simplifies an expression if that changed it. `values` must outlive the
/// rule.
ExprRule substituting(const Substitution& values);
/// Applies that rule to every expression.
Block substitute(const Block& block, const Substitution& values);
/// Renames containers, symbols and labels, where they are declared and where they are used.
Block rename(const Block& block, const std::map<std::string, std::string, std::less<>>& names);

/// Whether the name is declared or used at any depth.
bool mentions(const Node& node, std::string_view name);
bool mentions(const Block& block, std::string_view name);
/// Locals, and the names that nodes declare, at any depth, in order.
std::vector<std::string> declared_names(const Block& block);
/// The containers that some node at any depth changes.
std::set<std::string> written_containers(const Block& block);
/// Whether an Exit in the block leaves it.
bool escapes(const Block& block);

/// Adds its nodes and its locals.
void append(Block& block, const Block& more);

/// The loop that is the whole of this block, which has no locals; else null.
const Loop* sole_loop(const Block& block);
/// `outermost` and the loops nested directly in it. The pointers live as long as it does.
std::vector<const Loop*> perfect_nest(const Loop& outermost);
/// Nests the loops, outermost first, around `body`. Their own bodies are ignored.
Block nest(std::vector<Loop> loops, Block body, const Location& where);

// Programs.

bool declares(const Program& program, std::string_view name);
/// `base` if the program does not declare it, else the first free one of `base_2`, `base_3`, ...
std::string fresh_name(const Program& program, std::string_view base);

} // namespace weir::ir
