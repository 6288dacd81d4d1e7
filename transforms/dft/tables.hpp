// The tables of a stage, as constants that the program's setup fills.
#pragma once

#include "transforms/dft/pipeline.hpp"

namespace weir::transforms::dft {

Terms terms_of(const Link& link, ir::Type real);

/// All but those of the side. They are computed in double precision, whatever the scope's.
Tables tables_of(const Scope& scope, const Link& link);

} // namespace weir::transforms::dft
