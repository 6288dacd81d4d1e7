// A Python-like listing of a program, for people to read.
#pragma once

#include "ir/context.hpp"

namespace weir::ir {

std::string to_string(const Program& program);

/// The listing, with the footprint, bytes and operations of each loop and library node.
std::string inspect_text(const Program& program);

/// The lines of the listing that show one node, which stands at `context`.
std::string to_string(const Context& context, const Node& node);

/// "Y[i] += X[i]".
std::string to_string(const Write& write);

/// "T: float64[N]  # register".
std::string to_string(const Container& container);

/// "parallel vector(8)"; empty for the default.
std::string to_string(const LoopSchedule& schedule);

/// "lambda a, b: ...".
std::string to_string(const Wcr& wcr);

} // namespace weir::ir
