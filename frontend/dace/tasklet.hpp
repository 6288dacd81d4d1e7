// Rewrites the body of an explicit tasklet as statements that run in order.
//
//     b >> B(1, add)[j]          Scope a, b:
//     if a > 0:             →        Connect a = A[i]
//         b = a                      if a > 0:
//     a << A[i]                          b = a
//                                        Send B[j] = add(B[j], b)
#pragma once

#include "frontend/dace/memlet.hpp"

namespace weir::frontend {

/// `body` has had its memlets taken. Throws if it misuses them.
syntax::Scope rewrite_tasklet(std::vector<MemletLine> memlets, syntax::Suite body);

} // namespace weir::frontend
