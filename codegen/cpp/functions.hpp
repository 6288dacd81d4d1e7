// The functions of a module as C++, with all that they need, in the namespace `weir`.
#pragma once

#include "codegen/cpp/listing.hpp"
#include "codegen/loop/loop_ir.hpp"

namespace weir::codegen::cpp {

enum class Threading : std::uint8_t {
  Pragma,    // for `-fopenmp`
  GompCalls, // straight to whichever OpenMP runtime the process has
};

/// Besides the module's functions, which take a `Workspace&` first, the text defines `prepare` and
/// `finish`, to call before and after each of them, and `release`. A workspace starts as zeros.
Listing functions_text(const loop::Module& module, Threading threading);

/// Functions that never use their workspace, and an exported array that calls each without one.
std::string routines_text(std::span<const loop::Function> routines, const std::string& name);

} // namespace weir::codegen::cpp
