// Calls whose arguments Weir itself owns, as the command's are.
#pragma once

#include "driver/kernel.hpp"

namespace weir::driver {

/// One array for each of a signature's arguments. A scalar has rank 0.
using Arguments = std::vector<ir::Array>;

/// Arguments and sizes.
using NamedValues = std::map<std::string, ir::Array>;

/// Puts the values in the signature's order. An array that is not an input may be left out, and
/// starts as zeros; with a seed so may any other argument, which is then random.
Arguments complete_arguments(const ir::Program& program, NamedValues values,
                             std::optional<std::uint64_t> seed = {});

std::vector<View> views_of(Arguments& arguments);

/// The value of every size and scalar in a call.
ir::Environment symbols_of(const Signature& signature, Arguments& arguments);

struct Output {
  std::string name;
  ir::Array array;
};

/// Calls the kernel, and gives the arguments that it wrote, then its results.
std::vector<Output> outputs_of(const Kernel& kernel, Arguments arguments);

} // namespace weir::driver
