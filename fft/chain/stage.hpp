// An element-wise stage as a call of its precompiled routine.
#pragma once

#include "fft/chain/core.hpp"

namespace weir::fft::chain {

/// With its lengths and tables, but no strides. A convolution's table is a spectrum, which
/// `transform` makes of one contiguous line, in these rooms.
Call stage_call(const Kit& kit, Family family, const dft::Link& link, const Step& transform,
                const Rooms& rooms);

} // namespace weir::fft::chain
