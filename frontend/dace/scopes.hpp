// Finds DaCe's ways to write tasklets and maps, and rewrites them as statements.
//
//     @dace.map                        Scope i:
//     def twice(i: _[0:N]):      →         for i in weir.map[0:N]:
//         body                                 the body, as a tasklet
#pragma once

#include "frontend/dace/memlet.hpp"

namespace weir::frontend {

/// Changes only what is inside the module's functions. Misuse becomes a Refusal, so that it is an
/// error only in a function that the entry reaches.
void rewrite_dace_scopes(syntax::Module& module, const PathOf& path_of);

} // namespace weir::frontend
