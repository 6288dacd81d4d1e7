// Reads back what `to_string(Expr)` writes. Unlike the front end, it never promotes.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

/// What each name stands for: a Symbol, or a Memlet without indices.
using Names = std::map<std::string, Expr, std::less<>>;

/// Memlets are placed at `where`, and the line and column of a check refer to `where.file`. A fault
/// throws InputError, whose location is within `text`.
Expr read_expr(std::string_view text, const Names& names, const Location& where = {});

/// Reads "lambda a, b: ...", for elements of this type.
Wcr read_wcr(std::string_view text, Type type);

} // namespace weir::ir
