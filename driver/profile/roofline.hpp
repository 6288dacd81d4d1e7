// The rates that bound every kernel, measured by kernels that do nothing else.
#pragma once

#include "driver/profile.hpp"

namespace weir::driver {

/// For the options' target and machine, whose device this is. A process measures each once for each
/// number of threads.
Roofline roofline_of(const Options& options, const std::shared_ptr<Device>& device);

} // namespace weir::driver
