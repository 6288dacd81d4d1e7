// The C functions through which callers reach a module.
#pragma once

#include "codegen/cpp/header.hpp"

namespace weir::codegen::cpp {

/// Each follows the module's functions in a file.
std::string standalone_entry_points(const loop::Module& module, const std::string& name,
                                    Processor processor);
std::string hosted_entry_points(const loop::Module& module, Processor processor);

} // namespace weir::codegen::cpp
