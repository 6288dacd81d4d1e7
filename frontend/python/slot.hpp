// How one value crosses a join: unchanged, in a container, or as a choice among views.
#pragma once

#include "frontend/python/merge.hpp"

namespace weir::frontend {

struct Slot {
  enum class Kind : std::uint8_t {
    Empty,  // no edge has a value
    Fixed,  // `value` serves for every edge
    Cell,   // a number, in the container that `value` reads
    Copy,   // an array, copied into the one that `value` views; the parts are extents that shrink
    Choice, // one of `views`; the parts are which one, and its extents
    Size,   // an extent of a Choice: the size `value`, which others are checked to equal
    Tuple,  // the parts are its items, and `value` is an empty one
  };

  Kind kind = Kind::Empty;
  Value value{};
  std::vector<Expr> views{};
  std::vector<Slot> parts{};
  /// Of a Copy: the names made since are out of scope at the join.
  Names::Mark mark = 0;
};

/// A value as one edge brings it.
struct Arrival {
  Value value;
  bool owned = false;
  std::optional<Expr> guard{};
};

inline const Tensor& tensor_of(const Value& value) {
  return std::get<Tensor>(value);
}

/// Whether an extent is one of the program's sizes, or an integer parameter.
bool is_size(const Value& extent);
/// The parts of a Choice, for a view: its position among the candidates, then its extents.
Tuple encode(const std::vector<Expr>& views, const Tensor& view);

/// Whether one slot could hold both: they have one kind, and one rank or length.
bool have_one_form(const Value& a, const Value& b);
/// `may_change` keeps numbers in cells even if they are all equal.
Slot plan_slot(Builder& builder, const std::string& name, const std::vector<Arrival>& arrivals,
               const Merge::Rules& rules, bool may_change);
bool fits(const Slot& slot, const Value& value);
Value read_slot(Builder& builder, const Slot& slot);

/// The assignments that one edge makes, all at once.
struct Moves {
  std::vector<ir::Write> numbers{};
  /// Each target, then its source.
  std::vector<std::pair<Tensor, Tensor>> arrays{};
  /// Sizes that must be equal.
  std::vector<std::pair<Expr, Expr>> sizes{};
};

/// `value` is null if the edge has none.
void add_moves(const Builder& builder, const Slot& slot, const Value* value, Moves& moves);

} // namespace weir::frontend
