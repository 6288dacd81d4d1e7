// The elementary functions of complex numbers, for which a GPU has no C library.
#pragma once

#include "codegen/cpp/helpers.hpp"

namespace weir::codegen::cuda {

/// Defines the function that gives one part of `op`, from the parts of its operands, and names it.
/// Branch cuts and signs of zero are C's. Both precisions compute in float64.
std::string complex_part(cpp::Helpers& helpers, ir::Op op, ir::Type type, int part);

} // namespace weir::codegen::cuda
