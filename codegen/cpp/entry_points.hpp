// The C functions through which callers reach a module, and their header.
#pragma once

#include "codegen/loop/loop_ir.hpp"

namespace weir::codegen::cpp {

enum class Processor : std::uint8_t { Cpu, Gpu };

/// Each follows the module's functions in a file.
std::string standalone_entry_points(const loop::Module& module, const std::string& name,
                                    Processor processor);
std::string hosted_entry_points(const loop::Module& module, Processor processor);

std::string header_text(const loop::Module& module, const std::string& name, Processor processor);

} // namespace weir::codegen::cpp
