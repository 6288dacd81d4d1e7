// The functions of a module as C++, with all that they need, in the namespace `weir`.
#pragma once

#include "codegen/loop/loop_ir.hpp"

namespace weir::codegen::cpp {

enum class Threading : std::uint8_t {
  Pragma,    // for `-fopenmp`
  GompCalls, // straight to whichever OpenMP runtime the process has
};

/// Besides the module's functions, which take a `Workspace&` first, the text defines `prepare`,
/// to call on a zeroed workspace or a used one before each of them, and `release`.
std::string functions_text(const loop::Module& module, Threading threading);

} // namespace weir::codegen::cpp
