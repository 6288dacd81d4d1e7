// Immutable typed expressions: the values of tasklets, and also indices, bounds and shapes.
#pragma once

#include "ir/diagnostic.hpp"
#include "ir/scalar.hpp"

#include <compare>
#include <functional>
#include <map>
#include <span>
#include <vector>

namespace weir::ir {

/// A Bloom filter of names, which lets a search skip the subtrees that cannot hold one.
using NameFilter = std::uint64_t;
NameFilter filter_of(std::string_view name);

class Expr {
public:
  Expr(std::int64_t value = 0); // NOLINT(google-explicit-constructor): `i + 1` should read so

  Op op() const;
  Type type() const;
  /// A Memlet's operands are its indices.
  const std::vector<Expr>& operands() const;
  const Expr& operator[](std::size_t operand) const { return operands()[operand]; }
  /// The name of a Symbol, the container of a Memlet, or what a Checked indexes.
  const std::string& name() const;
  /// Of a Constant.
  const Scalar& value() const;
  /// Of a Memlet (where known) or a Checked. Comparisons ignore it.
  const Location& location() const;

  /// The value of an integer or bool constant.
  std::optional<std::int64_t> as_integer() const;
  /// Has no Memlet and no Checked, so its value is fixed wherever its symbols are.
  bool is_pure() const;
  /// Nodes and levels, counted as in a tree.
  std::size_t size() const;
  std::size_t depth() const;
  /// The nodes that count towards `limits::operations`: all but constants, symbols and memlets.
  std::size_t operations() const;
  NameFilter names() const;
  std::size_t hash() const;

  /// The same operation on other operands, folded as by the constructors below.
  Expr with_operands(std::vector<Expr> operands) const;

  /// Structural. The order is arbitrary, but the same in every run.
  bool operator==(const Expr& other) const;
  std::strong_ordering operator<=>(const Expr& other) const;

  struct Data;
  explicit Expr(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

private:
  std::shared_ptr<const Data> data_;
};

// Constructors. They fold constants and the identities that hold for every value, and throw
// InternalError for operands of the wrong type.

Expr constant(const Scalar& value);
Expr constant(double value, Type type);
Expr boolean(bool value);
/// A size, a scalar parameter, a loop index or a Let's name: a value that never changes in its
/// scope. Only scalar parameters have other types than int64.
Expr symbol(std::string name, Type type = Type::Int64);
/// One element of a container. Indices are int64, logical, and count from 0.
Expr memlet(std::string container, Type type, std::vector<Expr> indices, Location where = {});
/// `index` if it lies in [0, extent). Otherwise the call faults; it may run on, with 0 for the
/// index. `subject` completes "index out of range for ...", as in "axis 0 of A".
Expr checked(Expr index, Expr extent, std::string subject, Location where);
Expr cast(Type type, Expr value);
Expr apply(Op op, std::vector<Expr> operands);

Expr operator-(const Expr& a);
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr floor_div(const Expr& a, const Expr& b);
Expr ceil_div(const Expr& a, std::int64_t positive);
Expr mod(const Expr& a, const Expr& b);
Expr minimum(const Expr& a, const Expr& b);
Expr maximum(const Expr& a, const Expr& b);
Expr eq(const Expr& a, const Expr& b);
Expr ne(const Expr& a, const Expr& b);
Expr lt(const Expr& a, const Expr& b);
Expr le(const Expr& a, const Expr& b);
Expr negation(const Expr& a);
Expr both(const Expr& a, const Expr& b);
Expr either(const Expr& a, const Expr& b);
/// `0 <= index < extent`.
Expr in_range(const Expr& index, const Expr& extent);
Expr select(const Expr& condition, const Expr& then, const Expr& otherwise);

// Traversal.

/// Calls `visit` on every subexpression, parents first.
void for_each(const Expr& expr, const std::function<void(const Expr&)>& visit);
/// Rebuilds an expression from the leaves up, passing each rebuilt node through `rule`.
Expr rewrite(const Expr& expr, const std::function<Expr(const Expr&)>& rule);
/// Whether a Symbol or a Memlet has this name.
bool mentions(const Expr& expr, std::string_view name);
bool mentions_any(const Expr& expr, std::span<const std::string> names);
/// Whether no index of a Memlet depends on data or is checked.
bool has_pure_indices(const Expr& memlet);
/// From left to right, what a tree of this associative operation combines: `a`, `b * c` and `d` for
/// the sum `a + (b * c + d)`. Any other expression is its own only operand.
std::vector<Expr> operands_of(Op op, const Expr& expr);

using Substitution = std::map<std::string, Expr, std::less<>>;
/// Replaces symbols, all at once.
Expr substitute(const Expr& expr, const Substitution& values);

/// In the language's syntax, with every type recoverable from those of the names.
std::string to_string(const Expr& expr);

} // namespace weir::ir
