// The reference interpreter: the meaning of a graph, against which everything else is checked.
#pragma once

#include "ir/array.hpp"
#include "ir/graph.hpp"

namespace weir::ir {

struct Environment {
  /// Sizes and scalar parameters.
  std::map<std::string, Scalar, std::less<>> symbols{};
  /// Array parameters, by logical shape whatever their layout. Results are added by name.
  std::map<std::string, Array, std::less<>> arrays{};
};

/// Maps promise that their order does not matter, and running them backwards tests the promise.
enum class MapOrder : std::uint8_t { Forward, Backward };

/// Runs the setup and the body. A fault throws InputError; a stray access throws InternalError.
void interpret(const Program& program, Environment& environment,
               MapOrder order = MapOrder::Forward);

/// The value of a pure expression.
Scalar evaluate(const Expr& expr, const Environment& environment);

} // namespace weir::ir
