// Small tools for the passes that rewrite a graph on its way to the loop IR.
#pragma once

#include "ir/context.hpp"
#include "ir/machine.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <unordered_map>

namespace weir::codegen {

/// Hands out names that differ from each other and from those taken.
class Names {
public:
  Names() = default;
  /// Takes every name of the program.
  explicit Names(const ir::Program& program);

  void take(const std::string& name) { last_suffix_.try_emplace(name, 1); }
  void take_all(const ir::Block& block);
  std::string fresh(const std::string& base);

private:
  std::unordered_map<std::string, int> last_suffix_;
};

/// Statements that must run before the one being rewritten, and the scalars that they fill.
class Prologue {
public:
  Prologue(Names& names, ir::Location where) : names_(&names), where_(std::move(where)) {}

  /// A new scalar, as a memlet.
  ir::Expr variable(ir::Type type, const std::string& base);
  /// Computes the value now, once, unless it is as cheap to use again as it is to keep.
  ir::Expr share(const ir::Expr& value, const std::string& base = "t");
  void add(ir::Node::Kind node) { add(std::move(node), where_); }
  void add(ir::Node::Kind node, const ir::Location& where) {
    block_.nodes.emplace_back(std::move(node), where);
  }

  /// Puts these statements, and then `node`, at the end of `block`. A While repeats them.
  void finish(const ir::Node& node, ir::Block& block);
  const ir::Location& where() const { return where_; }

private:
  Names* names_;
  ir::Location where_;
  ir::Block block_;
};

/// A float64 constant.
ir::Expr real(double value);
ir::Tasklet assignment(ir::Expr target, ir::Expr value);
ir::Block block_of(ir::Node::Kind node, const ir::Location& where);
/// A sequential `for index in range(count)`.
ir::Loop counted_loop(std::string index, ir::Expr count, ir::Block body = {});

/// Visits the writes of every tasklet at any depth.
void for_each_write(const ir::Block& block, const std::function<void(const ir::Write&)>& visit);
ir::Block rewrite_writes(const ir::Block& block, const std::function<void(ir::Write&)>& edit);
void for_each_local(const ir::Block& block, const std::function<void(const ir::Container&)>& visit);
bool any_loop(const ir::Block& block, const std::function<bool(const ir::Loop&)>& predicate);
/// Edits every loop, innermost first.
ir::Block rewrite_loops(const ir::Block& block, const std::function<void(ir::Loop&)>& edit);
/// A copy that can stand beside the block, since all that it declares has a new name.
ir::Block with_fresh_names(const ir::Block& block, Names& names);

/// Neither an array nor a stream.
bool is_scalar(const ir::Container& container);
bool is_contended(const ir::Write& write);
/// Nothing unless its shape is constant.
std::optional<double> constant_bytes(const ir::Container& container);
/// Whether the container has a constant shape, and its elements take no more than this.
bool fits_in(const ir::Container& container, std::int64_t bytes);

constexpr bool is_polynomial(ir::Op op) {
  return op == ir::Op::Neg || op == ir::Op::Add || op == ir::Op::Sub || op == ir::Op::Mul;
}

/// Whether it is a memlet of an array, not of a scalar.
bool is_element(const ir::Expr& expr);

/// A flattened memlet as one whose offset has no constant term, and that term.
struct Field {
  ir::Expr base;
  std::int64_t offset;
};

Field field_of(const ir::Expr& memlet);

/// Whether the memlet has the form that packing gives, with a first index that counts tiles.
bool is_in_a_panel(const ir::Expr& memlet);
/// Whether the memlet takes adjacent elements of an ordinary array as the loop's index counts up.
bool runs_along_row(const ir::Expr& memlet, const ir::Container& array, const ir::Loop& loop);
/// The condition that the memlet lies within its container.
ir::Expr exists(const ir::Expr& memlet, const ir::Container& container);
/// Whether the memlet certainly lies within its container there.
bool is_in_range(const ir::Context& context, const ir::Expr& memlet);

} // namespace weir::codegen
