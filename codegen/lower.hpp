// Graph to loop IR. This is the one list of the passes, in order.
#pragma once

#include "codegen/codegen.hpp"
#include "codegen/loop/loop_ir.hpp"

namespace weir::codegen {

loop::Module lower(const ir::Program& program, const Options& options);

} // namespace weir::codegen
