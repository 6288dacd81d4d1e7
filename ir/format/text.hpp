// A Python-like listing of a program, for people to read.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

std::string to_string(const Program& program);

/// The listing, with the footprint, bytes and operations of each loop and library node.
std::string inspect_text(const Program& program);

/// "lambda a, b: ...".
std::string to_string(const Wcr& wcr);

} // namespace weir::ir
