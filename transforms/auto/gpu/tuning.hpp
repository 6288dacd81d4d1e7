// The sizes in the optimiser's GPU schedules. None affects results.
#pragma once

#include <cstdint>

namespace weir::transforms::gpu::tuning {

inline constexpr std::int64_t block_threads = 256;
/// Blocks that keep a large device busy.
inline constexpr std::int64_t enough_blocks = 128;
/// A loop this short stays inside one thread, unrolled.
inline constexpr std::int64_t short_loop = 8;
/// The loads that a thread begins before it needs the first.
inline constexpr std::int64_t wide_loads = 4;
inline constexpr std::int64_t narrow_loads = 8;

// Element-wise work.

/// With fewer iterations, a nest needs all the threads that it can get, rather than wide accesses.
inline constexpr std::int64_t least_vectorised = std::int64_t{1} << 15;
/// A body with more operations is not bound by memory.
inline constexpr std::size_t light_body = 160;
/// The rows of a stencil that one thread takes.
inline constexpr std::int64_t thread_rows = 8;
/// The side of a transposed tile: for elements of up to 4 bytes, and for wider ones.
inline constexpr std::int64_t transposed_narrow = 64;
inline constexpr std::int64_t transposed_wide = 32;
/// With a shorter side, the cache serves a transposition as well as a tile would.
inline constexpr std::int64_t least_transposed = 16;

// Reductions.

/// The vectors that a thread takes of one row, before another block takes over.
inline constexpr std::int64_t row_vectors = 32;
/// The elements that a thread takes of one column: at most, and where threads are scarce.
inline constexpr std::int64_t long_column_chunk = 256;
inline constexpr std::int64_t short_column_chunk = 64;
/// The threads that share an iteration whose inner maps have no known length.
inline constexpr std::int64_t iteration_threads = 256;

/// The threads that share a row whose length comes from data: the fewest that fill a device.
inline constexpr std::int64_t ragged_threads = 64;

// Contractions.

/// A block's threads form this grid, and a warp takes so many of its columns. That is the shape
/// that tensor cores need, and it reads little shared memory.
inline constexpr std::int64_t row_threads = 16;
inline constexpr std::int64_t column_threads = 8;
inline constexpr std::int64_t column_lanes = 4;
/// A thread's tile starts as this many results each way.
inline constexpr std::int64_t side_results = 16;
/// What they may take of its registers. A real product does so little with each factor that it
/// needs the larger tile, unless its sum is short and only many blocks at once keep memory busy.
inline constexpr std::int64_t accumulator_bytes = 256;
inline constexpr std::int64_t large_accumulator_bytes = 512;
inline constexpr std::int64_t short_sum = 128;
inline constexpr std::int64_t depth = 8;
/// A product with fewer rows or columns is scheduled as a plain reduction.
inline constexpr std::int64_t least_product_side = 16;
/// The least part of a sum that is worth a block of its own.
inline constexpr std::int64_t least_depth_chunk = 256;
/// The part for each block, of a sum whose length is not known.
inline constexpr std::int64_t unknown_depth_chunk = 2048;

} // namespace weir::transforms::gpu::tuning
