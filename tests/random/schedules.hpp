// Random steps for a program, drawn from the candidates in the table of steps.
#pragma once

#include "tests/random/random.hpp"
#include "transforms/step.hpp"

namespace weir::test {

/// Each further one would multiply the time that compiling takes.
bool has_two_unrolled_loops(const ir::Block& block);

/// Each kind of step that has candidates is equally likely. The call may be refused.
transforms::Call random_call(const ir::Program& program, Random& random);

} // namespace weir::test
