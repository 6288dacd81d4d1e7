// Code that another thread can call off, since nothing else ends a kernel that runs too long.
//
//     for (i ...) {                 for (i ...) {
//       for (j ...) { ... }   =>      if (flag) fail;
//     }                               for (j ...) { ... }
//                                   }
#pragma once

#include "codegen/codegen.hpp"

#include <atomic>

namespace weir::codegen {

/// As `generate_hosted_cpp`, but a call faults soon after the flag is set. Innermost loops stay as
/// they are, so the code keeps its speed. It holds the flag's address, and so must neither outlive
/// it nor be cached.
std::string generate_stoppable(const ir::Program& program, const Options& options,
                               const std::atomic<bool>& flag);

} // namespace weir::codegen
