// Checks a row whose bounds come from data once, rather than at each of its elements.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Such a row is often short, and hardly ever leaves its arrays or starts from their ends. So it
/// takes one test, where `split_wraps` would work out the bounds of three loops. The same test
/// spares a slice its clamps.
///
///     for k in map[a:b]:                if 0 <= a <= b <= Z:
///         s += data[checked(k)]    ->       for k in map[a:b]: s += data[k]
///                                       else: ...  # as it was, but without vectors
ir::Block version_ragged_rows(const ir::Block& block, Names& names);

} // namespace weir::codegen
