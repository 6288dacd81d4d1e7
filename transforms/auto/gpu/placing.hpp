// What the GPU schedules share: putting loops on the grid, and choosing wide accesses.
#pragma once

#include "transforms/auto/nests/moves.hpp"

namespace weir::transforms::gpu {

bool place_on_grid(Planner& planner, const Names& loops);
bool place_on_blocks(Planner& planner, const Names& loops);
/// `threads` has a number for each loop.
bool place_on_threads(Planner& planner, const Names& loops,
                      const std::vector<std::int64_t>& threads);

bool is_short(const ir::Loop& loop);
/// Unrolls the innermost of these nested loops, as far as they are short together.
void unroll_short(Planner& planner, std::span<const ir::Loop> loops);

/// The product of the loops' lengths, or a huge number if one is not known.
std::int64_t iterations(std::span<const ir::Loop> loops);
/// The least power of two that is no less than `count`, but at most `most`.
std::int64_t power_of_two_for(std::int64_t count, std::int64_t most);

/// The loops, with the one that best follows memory last.
std::vector<ir::Loop> by_locality(const Leaf& leaf, std::vector<ir::Loop> loops);

/// How many iterations of the loop a thread should take with each wide access; 1 if the accesses
/// are not adjacent, are evidently misaligned, or are not what limits the body.
std::int64_t vector_lanes(const Leaf& leaf, const ir::Loop& loop);
/// Whether even so its accesses are narrower than they could be.
bool lacks_width(const Leaf& leaf, const ir::Loop& loop);
/// Vectorises the loop if it has several lanes and the nest has work for all the threads even so.
void widen(Planner& planner, const Leaf& leaf, const ir::Loop& loop);

/// Whether the body is light, and the nest fills a device even if each thread takes this many.
bool is_bound_by_memory(const Leaf& leaf, std::int64_t per_thread);
/// Unrolls the loop of such a nest, so that a thread has several loads in flight.
void overlap_loads(Planner& planner, const Leaf& leaf, const std::string& loop,
                   const ir::Loop& contiguous);

} // namespace weir::transforms::gpu
