// What each map does in one call, counted exactly even where the data decide it.
//
// Counters in the timed code would slow it down. So a second program has them, and besides them
// only what steers the kernel.
#pragma once

#include "driver/pipeline.hpp"
#include "driver/profile/maps.hpp"
#include "driver/workload.hpp"

namespace weir::driver {

struct Work {
  std::int64_t runs = 0;
  std::int64_t operations = 0;
  /// As in MapProfile.
  std::int64_t bytes = 0;
  bool exact = true;
  /// The bytes that an average run touches, whether it reads them, writes them or both.
  std::int64_t footprint = 0;
};

/// One for each row. The arguments are for `program`, of which the maps are a scheduled form.
std::vector<Work> count_work(const ir::Program& program, const Maps& maps, const Options& options,
                             Arguments arguments);

} // namespace weir::driver
