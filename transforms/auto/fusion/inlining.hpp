// Whether recomputing a temporary costs less than keeping it.
#pragma once

#include "ir/graph.hpp"

namespace weir::transforms {

/// True for a constant or a mere copy, transposition, conjugation or scaling. Other values must be
/// read once or be cheap, and no loop may read them over and over, as a contraction's would.
bool is_worth_inlining(const ir::Program& program, std::string_view temporary);

} // namespace weir::transforms
