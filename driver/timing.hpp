// How long a call takes.
#pragma once

#include "driver/workload.hpp"

namespace weir::driver {

struct Timing {
  double median_seconds = 0; // per call
  double best_seconds = 0;
  std::int64_t rounds = 0;
  std::int64_t calls_per_round = 0;
};

/// Warms up, then times rounds of calls for about `seconds`.
///
/// Each round starts from the given arguments, and is kept so short that a kernel which updates
/// them does not drive them to zero, denormals or NaN, which run at other speeds than real data.
/// For a GPU, the arrays are on the device before the clock starts.
Timing time_kernel(const Kernel& kernel, Arguments arguments, double seconds = 1.0);

} // namespace weir::driver
