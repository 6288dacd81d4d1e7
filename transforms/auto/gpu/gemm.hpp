// Schedules a contraction as a fast GPU matrix product is built: a tile of results for each block,
// held in its threads' registers, and the operands passing through double buffers in shared memory.
#pragma once

#include "transforms/auto/nests/contraction.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms::gpu {

/// False, and the planner is to be dropped, if the nest cannot be arranged so or would not gain.
bool schedule_gemm(Planner& planner, const Contraction& contraction, const ir::Gpu& gpu);

/// For a batch of products that would leave most of a block's tile empty. The cache serves their
/// factors. False, likewise, if the nest cannot be arranged so.
bool schedule_thread_per_result(Planner& planner, const Contraction& batch);

} // namespace weir::transforms::gpu
