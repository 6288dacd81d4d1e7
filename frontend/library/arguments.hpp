// Matches the arguments of a call to a function's parameters, by Python's rules.
#pragma once

#include "frontend/library/value.hpp"

namespace weir::frontend {

struct Arguments {
  /// The positional ones, then one for each keyword.
  std::vector<Value> values{};
  std::vector<std::string> keywords{};
};

/// One entry for each parameter, empty where the default applies.
std::vector<std::optional<Value>> match(const Builder& builder, std::string_view function,
                                        const std::vector<ir::syntax::Parameter>& parameters,
                                        const Arguments& arguments);

} // namespace weir::frontend
