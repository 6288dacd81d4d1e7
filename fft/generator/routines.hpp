// The graph of each routine in the catalogue, made by the same rules as a specialised transform.
#pragma once

#include "fft/chain/catalogue.hpp"

namespace weir::fft::chain {

/// In the catalogue's order.
std::vector<ir::Program> routine_programs(const ir::Machine& machine, ir::Type precision);

} // namespace weir::fft::chain
