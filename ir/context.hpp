// What is in scope and what is known at one point of a program.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

/// One enclosing construct, or an assumption.
struct Fact {
  /// The loop index, Let or count of a Consume that it introduces, if any.
  std::string symbol{};
  bool is_loop = false;
  /// What holds inside: a loop's range and stride, a Let's value, a branch's condition. It may read
  /// data, and then tells an analysis only that the inside may not run.
  Expr condition = boolean(true);
  /// False if the inside may be skipped even though the condition holds: in a While, or where an
  /// Exit may come first.
  bool exact = true;
};

/// A persistent list: extending it is cheap, and leaves the original as it was. It refers to its
/// program, which must outlive it.
class Context {
public:
  /// At the top level of the body, whose locals are in scope.
  explicit Context(const Program& program);
  static Context of_setup(const Program& program);

  /// In block `which` of a node that stands at this point.
  Context inside(const Node& node, std::size_t which = 0) const;
  Context with(Fact fact) const;
  Context assuming(Expr condition) const;
  Context declaring(std::vector<Container> locals) const;

  /// Its sizes are not negative, and its requirements hold.
  const Program& program() const { return *program_; }
  /// Outermost first.
  std::vector<Fact> facts() const;
  std::size_t depth() const;

  /// A local, an array parameter, a result or a constant. Null if there is none.
  const Container* find(std::string_view name) const;
  const Container& container(std::string_view name) const;

private:
  struct Link;
  const Program* program_;
  const Block* root_;
  std::shared_ptr<const Link> last_;
};

/// The fact that holds in a loop's body.
Fact fact_of(const Loop& loop);

/// Rebuilds a block from the top down. `rule` gets each node with its context and returns the nodes
/// to put there; it descends where it wants to, with `rewrite_children`.
using ContextRule = std::function<std::vector<Node>(const Node&, const Context&)>;
Block rewrite(const Block& block, const Context& context, const ContextRule& rule);
Node rewrite_children(const Node& node, const Context& context, const ContextRule& rule);

} // namespace weir::ir
