// One transform of one line, or of one tile of them, in as few passes as its stages allow.
#pragma once

#include "transforms/dft/scope.hpp"

namespace weir::transforms::dft {

/// By the scope's recipe. `is_interleaved` is as for `Lines`.
ir::Block fused_passes(const Scope& scope, const Transform& transform, bool is_interleaved,
                       const Source& in, const Sink& out);

} // namespace weir::transforms::dft
