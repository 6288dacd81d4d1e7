// Random schedules of the form that a GPU wants, which single random steps would seldom reach.
#pragma once

#include "tests/random/random.hpp"
#include "transforms/step.hpp"

namespace weir::test {

/// Tiles the program's nests, puts them on blocks and threads, and stages what the blocks touch.
/// Every step applies.
transforms::Schedule random_gpu_schedule(const ir::Program& program, Random& random);

} // namespace weir::test
