// Why loops stayed serial or scalar, and which checks and atomics remain.
#pragma once

#include "driver/profile.hpp"
#include "driver/profile/counts.hpp"
#include "driver/profile/map_timer.hpp"

namespace weir::driver {

/// About the rows that ran, and the loops around them. The timer's kernel has been called.
std::vector<Remark> remarks_on(const Maps& maps, std::span<const Work> work, const MapTimer& timer);

} // namespace weir::driver
