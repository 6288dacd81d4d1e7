// Python source text to a syntax tree. A fault throws InputError, with its place.
#pragma once

#include "ir/syntax/ast.hpp"

namespace weir::ir::syntax {

/// The text may have a BOM and CRLF; the module's own copy of it has neither.
Module parse_module(const SourceFile& source);

/// One expression, which may be followed by a comment.
Expression parse_expression(const SourceFile& source);

/// The same, for an expression that is all of one line of a file. Lines count from 1, and `offset`
/// is that of the line's first byte.
Expression parse_line(const std::shared_ptr<const SourceFile>& source, std::size_t offset,
                      int line);

/// Drops a BOM and unifies the line ends. Refuses what is not UTF-8, or is past the limit on
/// source.
std::shared_ptr<const SourceFile> normalise(const SourceFile& source);

} // namespace weir::ir::syntax
