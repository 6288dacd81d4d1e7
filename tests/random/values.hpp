// Random expressions, as source text. With axes they are arrays, which broadcast to those.
#pragma once

#include "tests/random/scope.hpp"

namespace weir::test {

class Values {
public:
  Values(Random& random, Scope& scope) : random_(&random), scope_(&scope) {}

  /// Of just this type. Floats are whole numbers, so that any order of evaluation is exact.
  std::string exact(ir::Type type, const Axes& axes = {}, int depth = 2);
  /// The same, or anything that promotes to the type.
  std::string operand(ir::Type type, const Axes& axes = {}, int depth = 2);
  /// An array of its own, with every one of the axes.
  std::string whole(ir::Type type, const Axes& axes);
  std::string condition() { return exact(ir::Type::Bool, {}, 2); }
  /// A factor of which any number may be multiplied, in any order.
  std::string factor(ir::Type type, const Axes& axes);
  /// A function or a quotient, of a float or complex type, whose result is small.
  std::string approximate(ir::Type type, const Axes& axes);
  /// `source`, of this type, reduced along one axis.
  std::string reduction(const std::string& source, ir::Type type, std::size_t axis);

  /// How many more loops or axes the kernel can afford at this point.
  int spare_dimensions(const Axes& axes) const;

private:
  std::string leaf(ir::Type type, const Axes& axes);
  std::string truth(const Axes& axes, int depth);
  std::string arithmetic(ir::Type type, const Axes& axes, int depth);
  std::string special(ir::Type type, const Axes& axes, int depth);
  std::string small(ir::Type type, const Axes& axes);

  Random* random_;
  Scope* scope_;
};

} // namespace weir::test
