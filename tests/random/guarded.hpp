// Calls a compiled kernel on arrays that show any access outside their elements.
#pragma once

#include "driver/kernel.hpp"
#include "tests/random/random.hpp"

namespace weir::test {

/// Does to the environment what `ir::interpret` would. Each array lies against a page that cannot
/// be touched, and a strided one has gaps. A write to the rest of its pages throws InternalError,
/// also if the call faults. For a GPU, about half of the arrays are on the device.
void run_guarded(const driver::Kernel& kernel, ir::Environment& environment, Random& random);

} // namespace weir::test
