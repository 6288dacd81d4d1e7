// What a Python expression stands for while a kernel is translated.
#pragma once

#include "frontend/arrays/indexing.hpp"
#include "frontend/arrays/reduction.hpp"
#include "ir/syntax/ast.hpp"

namespace weir::frontend {

struct Value;

/// A tuple, or a list that nothing changes.
class Tuple {
public:
  explicit Tuple(std::vector<Value> items, bool is_list = false);
  const std::vector<Value>& items() const { return *items_; }
  /// As an index, a list is an array.
  bool is_list() const { return is_list_; }
  bool operator==(const Tuple& other) const;

private:
  std::shared_ptr<const std::vector<Value>> items_;
  bool is_list_;
};

struct Text {
  std::string text;
  bool operator==(const Text&) const = default;
};

/// `float32`, or `complex128[N, M]`.
struct DataType {
  Type type;
  /// One of Python's own types, whose values are weak.
  bool weak = false;
  std::optional<Shape> shape{};
  ir::Layout layout{};

  bool operator==(const DataType&) const = default;
};

/// What `weir.symbol` gives. It becomes a number where a name is looked up.
struct SizeName {
  std::string name;
  bool operator==(const SizeName&) const = default;
};

/// A module or a function of the library, such as "numpy.sum". A method has a `self`.
struct Member {
  std::string path;
  std::optional<Tensor> self{};

  bool operator==(const Member&) const = default;
};

/// A `def` or a lambda.
struct Closure {
  const ir::syntax::Function* function;
  /// Identifies the call whose variables it sees. 0 is the module.
  std::size_t scope = 0;

  bool operator==(const Closure&) const = default;
};

/// Its parts are pure, and its step is not 0.
struct Range {
  Expr begin;
  Expr end;
  Expr step;

  bool operator==(const Range&) const = default;
};

/// `map[...]`.
struct MapSpace {
  std::vector<Range> ranges;
  bool operator==(const MapSpace&) const = default;
};

/// What `enumerate`, `zip`, `reversed` and a comprehension of unknown length give.
struct Sequence {
  Expr count;
  /// Has one item, in terms of `ordinal`.
  Tuple pattern;
  /// If it lists the combinations of several sequences, their counts.
  Shape factors{};
  /// Its items are lists, which the pattern holds as arrays. So it can only be made an array.
  bool is_nested = false;

  bool operator==(const Sequence&) const = default;
};

/// The value of a variable that it is an error to read.
struct Unusable {
  std::string reason;
  bool operator==(const Unusable&) const = default;
};

using ValueKinds = std::variant<None, Ellipsis, Tensor, Slice, Tuple, Text, DataType, SizeName,
                                Member, Closure, Range, MapSpace, Sequence, Unusable>;

struct Value : ValueKinds {
  using ValueKinds::ValueKinds;

  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(this);
  }
};

/// A value, or a reduction whose destination is still open.
using Outcome = std::variant<Value, Reduction>;
Value force(Builder& builder, Outcome outcome, const Hint& hint = {});

/// "an array of float64", "a tuple".
std::string describe(const Value& value);

/// Passes each tensor, also those in tuples and methods, through `rule`.
Value map_tensors(Builder& builder, const Value& value,
                  const std::function<Tensor(const Tensor&)>& rule);

/// The number as a formula that is small and pure enough to be copied to each use, if it is.
std::optional<Tensor> forwardable(const Tensor& number);
/// The value as it is now, in a form that later writes change only as they would in Python.
Value settle(Builder& builder, const Value& value, const Hint& hint);

/// A refusal that unrolling the enclosing loops might lift.
class NeedsConstant : public ir::InputError {
public:
  using InputError::InputError;
};

// Each of these refuses a value of another kind.

/// A tuple, a range or a sequence becomes a new array.
Tensor as_tensor(Builder& builder, const Value& value);
/// A new array from nested tuples, as `np.array` makes it.
Tensor stack(Builder& builder, const Tuple& tuple, std::optional<Type> type = {});
/// `what` is the subject of "... must be an integer".
Tensor as_integer(const Builder& builder, const Value& value, std::string_view what);
/// The same, as a pure int64.
Expr as_bound(Builder& builder, const Value& value, std::string_view what);
/// The start, the stop or the step of a slice: such a bound, or nothing for None.
std::optional<Expr> as_slice_part(Builder& builder, const Value& value);
std::int64_t as_constant(const Builder& builder, const Value& value, std::string_view what);
/// An extent, which is checked not to be negative.
Expr as_extent(Builder& builder, const Value& value);
Shape as_shape(Builder& builder, const Value& value);
/// What stands between the brackets of an array's subscript.
std::vector<Index> as_indices(Builder& builder, const Value& value);
Expr as_truth(const Builder& builder, const Value& value);
/// A tuple's items, or else just the value.
std::vector<Value> as_items(const Value& value);

/// The items, if the iterable has a constant number of them.
std::optional<std::vector<Value>> known_items(Builder& builder, const Value& iterable);

Range make_range(Builder& builder, const Expr& begin, const Expr& end, const Expr& step);
/// Stands for the position in a Sequence.
Expr ordinal();
Sequence as_sequence(Builder& builder, const Value& value);
Value item_at(Builder& builder, const Sequence& sequence, const Expr& index);

} // namespace weir::frontend
