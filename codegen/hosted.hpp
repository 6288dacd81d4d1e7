// The text of a module for Weir's own runtime, on a CPU.
#pragma once

#include "codegen/loop/loop_ir.hpp"

namespace weir::codegen {

/// As `generate_hosted_cpp` describes it. The module comes from the program.
std::string hosted_for_cpu(const ir::Program& program, const loop::Module& module);

} // namespace weir::codegen
