// Flattened expressions to values of the loop IR, as scalars or across the lanes of a vector loop.
#pragma once

#include "codegen/loop/scope.hpp"

namespace weir::codegen::loop {

/// The signed integer type of this size.
ir::Type mask_element(int bytes);

Value literal(const ir::Scalar& value);
Value variable(std::string name, Type type);
Value operation(ir::Op op, std::vector<Value> operands);
Value convert(ir::Type element, Value value);
Value lane_of(Value vector, int lane);
Value shuffle(Value first, Value second, std::vector<int> lanes);

/// The vector loop being translated.
struct Lanes {
  int count = 1;
  /// The loop's index, then the scalars that depend on it.
  std::vector<std::string> varying{};
  ir::Type mask = ir::Type::Int64;
  /// The variable that says whether its stores bypass the caches, if they may.
  std::optional<Value> streams{};
};

/// How the offsets of a memlet's lanes lie.
enum class Spread : std::uint8_t { Adjacent, Reversed, Paired, Scattered };

class Values {
public:
  Values(Scope& scope, const Lanes& lanes) : scope_(&scope), lanes_(&lanes) {}

  bool varies(const ir::Expr& expr) const;

  /// The expression's value in one lane.
  Value scalar(const ir::Expr& expr, int lane = 0) const;
  /// An offset or a bound, whose arithmetic is known not to overflow.
  Value index(const ir::Expr& expr, int lane = 0) const;
  Value vector(const ir::Expr& original) const;
  /// A vector as a scalar holds it, and as an array does. They differ in how they keep a bool.
  Value for_variable(const ir::Expr& expr) const;
  Value for_array(const ir::Expr& expr) const;

  /// `Paired` means every other element of an array that holds pairs.
  Spread spread(const ir::Expr& memlet) const;
  /// The vector that starts `shift` elements after the memlet's first lane.
  Value adjacent(const ir::Expr& memlet, std::int64_t shift = 0) const;
  /// Whether a Paired memlet names the second of each pair.
  static bool is_odd(const ir::Expr& memlet);
  Value reversed(Value vector) const;

private:
  ir::Expr in_lane(const ir::Expr& expr, int lane) const;
  int magnitude_bits(const ir::Expr& expr) const;
  Value translate(const ir::Expr& original, int lane, bool fits) const;
  Value offset(const ir::Expr& memlet, int lane) const;
  Value read(const ir::Expr& leaf, int lane) const;
  Value load(const ir::Expr& memlet) const;
  Value packed(const ir::Expr& expr) const;
  Value cast_vector(const ir::Expr& expr) const;
  Value broadcast(Value value) const;

  Scope* scope_;
  const Lanes* lanes_;
};

} // namespace weir::codegen::loop
