// Flattened expressions to values of the loop IR, as scalars or across the lanes of a vector loop.
#pragma once

#include "codegen/loop/scope.hpp"
#include "codegen/passes/varying.hpp"

namespace weir::codegen::loop {

/// The signed integer type of this size.
ir::Type mask_element(int bytes);

Value literal(const ir::Scalar& value);
/// An int64 literal.
Value number(std::int64_t value);
Value variable(std::string name, Type type);
Value operation(ir::Op op, std::vector<Value> operands);
Value convert(ir::Type element, Value value);
Value lane_of(Value vector, int lane);
Value shuffle(Value first, Value second, std::vector<int> lanes);

/// Whether it is a part of a call of the C library, which takes one lane at a time.
bool is_complex_part(const ir::Expr& expr);

/// The vector loop being translated.
struct Lanes {
  int count = 1;
  Varying varying{};
  ir::Type mask = ir::Type::Int64;
  /// The variable that says whether its stores bypass the caches, if they may.
  std::optional<Value> streams{};
  /// In a branch that only some lanes take, the variable that holds their mask.
  std::optional<Value> active{};
};

class Values {
public:
  Values(Scope& scope, const Lanes& lanes) : scope_(&scope), lanes_(&lanes) {}

  const Lanes& lanes() const { return *lanes_; }
  bool varies(const ir::Expr& expr) const { return lanes_->varying.in(expr); }
  /// With a lane's number for the loop's index.
  ir::Expr in_lane(const ir::Expr& expr, int lane) const;

  /// The expression's value in one lane.
  Value scalar(const ir::Expr& expr, int lane = 0) const;
  /// An offset or a bound, whose arithmetic is known not to overflow.
  Value index(const ir::Expr& expr, int lane = 0) const;
  Value vector(const ir::Expr& original) const;
  /// A vector as a scalar holds it, and as an array does. They differ in how they keep a bool.
  Value for_variable(const ir::Expr& expr) const;
  Value for_array(const ir::Expr& expr) const;

  /// The mask of the active lanes in which the condition holds.
  Value where(const ir::Expr& condition) const;

  /// Declares a constant variable for the value, unless it is a literal.
  Value copied(Value value, Body& out) const;
  /// Likewise, unless it is a variable already.
  Value named(Value value, Body& out) const;

  /// From the memlet's element in one lane to that in the next, if it is a constant.
  std::optional<std::int64_t> stride(const ir::Expr& memlet) const;
  /// Whether its array holds pairs, and its offset is always even.
  bool is_first_of_pair(const ir::Expr& memlet) const;
  /// The place of `length` adjacent elements, from the memlet's in one lane.
  Value row(const ir::Expr& memlet, int lane, int length) const;
  /// Under a mask, `deciders` holds for each element the lane that must be active for it to move,
  /// or the count of lanes if it must not. If it is empty, each lane decides for its own.
  Value load(Value row, std::vector<int> deciders) const;
  Statement store(Value row, Value value, std::vector<int> deciders, bool may_stream) const;
  /// Assigns the active lanes of a scalar.
  Statement assign(const ir::Expr& target, Value vector) const;

  /// From now on, `vector` takes the memlet's elements from this value.
  void remember(const ir::Expr& memlet, Value vector) {
    loaded_.emplace(memlet, std::move(vector));
  }

private:
  Value mask_for(const Value& row, std::vector<int> deciders) const;
  int magnitude_bits(const ir::Expr& expr) const;
  Value translate(const ir::Expr& original, int lane, bool fits) const;
  Value offset(const ir::Expr& memlet, int lane) const;
  Value read(const ir::Expr& leaf, int lane) const;
  Value elements(const ir::Expr& memlet) const;
  Value packed(const ir::Expr& expr) const;
  Value cast_vector(const ir::Expr& expr) const;
  Value broadcast(Value value) const;

  Scope* scope_;
  const Lanes* lanes_;
  std::map<ir::Expr, Value> loaded_;
};

} // namespace weir::codegen::loop
