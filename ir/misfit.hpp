// What a fault at run time says of the number that did not fit.
#pragma once

#include "ir/expr.hpp"

namespace weir::ir {

/// An index as the user wrote it, before a negative one was made to count from the end.
const Expr& as_written(const Expr& index, const Expr& extent);

/// What follows a fault's message, given the text of each part of a Misfit.
std::string misfit_text(std::string_view value, std::string_view size);

} // namespace weir::ir
