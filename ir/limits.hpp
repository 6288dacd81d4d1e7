// The stated limits on input. Past one comes a quick refusal that names it.
#pragma once

#include <cstddef>

namespace weir::ir::limits {

inline constexpr std::size_t source_bytes = std::size_t{4} << 20;
inline constexpr std::size_t json_bytes = std::size_t{64} << 20;
inline constexpr std::size_t nesting = 200;
inline constexpr std::size_t rank = 32;
inline constexpr std::size_t operations = 200'000; // after unrolling and inlining

} // namespace weir::ir::limits
