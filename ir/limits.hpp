// The stated limits on input. Past one comes a quick refusal that names it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weir::ir::limits {

inline constexpr std::size_t source_bytes = std::size_t{4} << 20;
inline constexpr std::size_t json_bytes = std::size_t{64} << 20;
inline constexpr std::size_t nesting = 200;
inline constexpr std::size_t rank = 32;
inline constexpr int lanes = 64;                   // of a vector
inline constexpr std::size_t operations = 200'000; // after unrolling and inlining
inline constexpr std::int64_t transform_length = std::int64_t{1} << 30;

} // namespace weir::ir::limits
