// Comparing a kernel's outputs with the interpreter's.
#pragma once

#include "driver/workload.hpp"

namespace weir::driver {

/// Throws InputError, naming an element, unless `outputs` are what the program means for these
/// arguments. Returns the largest error, relative to the size of the numbers.
///
/// Integers must be equal. Floats may differ by what rounding explains, and by as much as the
/// interpreter's own results move when it runs the maps, and so the reductions, backwards.
double check_outputs(const ir::Program& program, const Arguments& arguments,
                     const std::vector<Output>& outputs);

} // namespace weir::driver
