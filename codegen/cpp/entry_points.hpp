// The C functions through which callers reach a module, and their header.
#pragma once

#include "codegen/loop/loop_ir.hpp"

namespace weir::codegen::cpp {

/// Each follows `functions_text` in a file.
std::string standalone_entry_points(const loop::Module& module, const std::string& name);
std::string hosted_entry_points(const loop::Module& module);

std::string header_text(const loop::Module& module, const std::string& name);

} // namespace weir::codegen::cpp
