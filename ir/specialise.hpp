// A program for particular values of its sizes and scalar parameters.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

/// Puts constants in place of these symbols. The signature still has them, and ignores them. Throws
/// InputError if they break a requirement.
Program specialise(const Program& program, const Substitution& values);

/// Replaces sizes by constants everywhere, and drops them from the signature.
Program fix_sizes(const Program& program, const std::map<std::string, std::int64_t>& sizes);

} // namespace weir::ir
