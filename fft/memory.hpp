// The schedules that searches found, kept in this process and in the disk cache.
#pragma once

#include "fft/plan.hpp"

namespace weir::fft {

/// What won for this problem, with this machine and number of threads.
std::optional<transforms::Schedule> recall(const Problem& problem, const Options& options);
void remember(const Problem& problem, const Options& options, const transforms::Schedule& schedule);

} // namespace weir::fft
