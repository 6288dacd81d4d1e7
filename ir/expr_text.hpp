// How `to_string(Expr)` spells things, for those who print beside it or read it back.
//
// A call always means an operation or a type, and any other name means a symbol or a container, so
// a user's `sin` or `float32` is never mistaken for ours. The spelled constants are the attributes
// `np.nan` and `np.inf` for the same reason.
#pragma once

#include "ir/op.hpp"

#include <string>

namespace weir::ir {

/// What an operation with no operator is called: NumPy's name, or Python's where that is shorter.
std::string_view function_name(Op op);

/// A Python string literal.
std::string string_literal(std::string_view text);

} // namespace weir::ir
