#include "transforms/auto/nests/time_loops.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/auto/nests/moves.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/loops/sweeps.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

/// The iterations of the innermost map that go through the sequential loop together: rows whose
/// recurrences overlap in time, or neighbours in memory.
constexpr std::int64_t rows_together = 8;
constexpr std::int64_t neighbours_together = 256;

/// How a grid of some rank is tiled in time.
struct Banding {
  std::size_t axes;
  std::int64_t width;
  /// How far effects may spread within a tile. More saves memory traffic, but widens the wedges.
  std::int64_t spread;
};

Banding banding_for(std::size_t rank) {
  if (rank == 1) {
    return {1, 2048, 64};
  }
  return rank == 2 ? Banding{1, 128, 64} : Banding{2, 24, 6};
}

/// The depth of the deepest statement, if the body holds no sequential loop; else 0.
std::size_t grid_rank(const ir::Loop& time) {
  std::size_t rank = 0;
  for (const ir::Loop* loop : loops_within(time.body)) {
    if (!loop->is_map) {
      return 0;
    }
    rank = std::max(rank, ir::perfect_nest(*loop).size());
  }
  return rank;
}

void tile_in_time(Planner& planner, const std::string& index, const ir::Machine& machine) {
  const ir::Cursor time = require_loop(planner.program(), index);
  const std::size_t rank = grid_rank(loop_at(time));
  if (rank == 0) {
    return;
  }
  Banding banding = banding_for(rank);
  std::int64_t reach = 1;
  std::vector<Atom> widths;
  for (std::size_t axis = 0; axis < banding.axes; ++axis) {
    const std::optional<std::int64_t> found = reach_on(time, axis);
    if (!found || *found > banding.spread) {
      break;
    }
    reach = std::max(reach, *found);
    widths.emplace_back(banding.width);
  }
  if (widths.empty()) {
    return;
  }
  // A grid that the cache holds is best divided evenly among the threads. A line's bands fit L1.
  const std::int64_t above = rank == 1 ? machine.l1_bytes : machine.l3_bytes / 2;
  planner.attempt({"TimeTiling",
                   {index},
                   {{"steps", banding.spread / reach}, {"tile", widths}, {"above", above}}});
}

} // namespace

bool run_tiles_to_the_end(Planner& planner, const Leaf& leaf) {
  const std::span<const ir::Loop> nest = leaf.perfect_loops();
  const auto first_map = std::ranges::find_if(nest, &ir::Loop::is_map);
  if (first_map == nest.begin() || first_map == nest.end()) {
    return false;
  }
  const ir::Loop& sequential = *(first_map - 1);
  const std::span maps(first_map, nest.end());
  const ir::Loop& innermost = maps.back();
  const std::int64_t together =
      leaf.locality(innermost.index) > 0 ? neighbours_together : rows_together;
  const auto is_free = [&](const ir::Loop& loop) {
    return loop.is_map && !depends_on(loop, sequential.index) && !leaf.reduces_over(loop.index);
  };
  if (!std::ranges::all_of(maps, is_free) || (maps.size() == 1 && length(innermost) <= together)) {
    return false;
  }
  const Names outside = present(indices(maps.first(maps.size() - 1)) +
                                Names{tile_if_longer(planner, innermost, together)});
  return arrange(planner, outside + Names{sequential.index}) &&
         std::ranges::all_of(outside, [&](const std::string& loop) {
           return loop_at(require_loop(planner.program(), loop)).is_map;
         });
}

void tile_time_loops(Planner& planner, const ir::Program& unscheduled, const ir::Machine& machine) {
  Names loops;
  for (const ir::Cursor& cursor : all_loops(planner.program())) {
    const ir::Loop& loop = loop_at(cursor);
    const auto is_map = [](const ir::Cursor& outer) { return loop_at(outer).is_map; };
    if (loop.is_map || std::ranges::any_of(loops_around(cursor), is_map)) {
      continue;
    }
    const std::optional<ir::Cursor> original = ir::find_loop(unscheduled, loop.index);
    if (original && !ir::any_node(loop_at(*original).body, is_scheduled)) {
      loops.push_back(loop.index);
    }
  }
  for (const std::string& loop : loops) {
    tile_in_time(planner, loop, machine);
  }
}

} // namespace weir::transforms
