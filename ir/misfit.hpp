// What a fault at run time says of the number that did not fit.
#pragma once

#include "ir/expr.hpp"

namespace weir::ir {

/// An index as the user wrote it, before a negative one was made to count from the end. It is
/// only for messages and hints, since it also takes `k + extent if ANYTHING else k` for `k`.
const Expr& as_written(const Expr& index, const Expr& extent);
/// What the index equals wherever the result is not negative: `k` for `k + n if k < 0 else k`, and
/// else the index itself.
const Expr& if_not_negative(const Expr& index);

/// What follows a fault's message, given the text of each part of a Misfit.
std::string misfit_text(std::string_view value, std::string_view size);

} // namespace weir::ir
