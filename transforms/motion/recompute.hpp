// What the steps share that put a temporary's values in the place of its reads.
#pragma once

#include "transforms/motion/lifetime.hpp"

namespace weir::transforms {

/// Refuses an expression so large that substitution must stop: each round may double it.
void require_bounded(const ir::Expr& expr);

/// Refuses unless every stored value that may fault is read, and so may be computed there instead.
void require_faults_are_read(const Lifetime& lifetime);

/// The program without a temporary that nothing reads any more.
ir::Program drop_writes(const Lifetime& lifetime);

} // namespace weir::transforms
