// Helpers that load or store some lanes of a vector, and touch no memory for the others.
#pragma once

#include "codegen/cpp/helpers.hpp"

namespace weir::codegen::cpp {

/// Names a function of an address and a mask. The lanes that are off get zeros.
std::string masked_load(Helpers& helpers, loop::Type type);
/// Names a function of an address, a vector and a mask.
std::string masked_store(Helpers& helpers, loop::Type type);

} // namespace weir::codegen::cpp
