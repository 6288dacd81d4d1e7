#include "transforms/steps/map_tiling.hpp"

#include "ir/analysis/prove.hpp"
#include "ir/limits.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/loops/reorder.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

/// Far beyond any cache, and far from overflow in the bounds.
constexpr std::int64_t widest_tile = std::int64_t{1} << 40;

struct Tile {
  std::string loop;
  std::int64_t size;
  std::string name{}; // of the loop over the tiles
};

std::string tile_name(const ir::Program& program, const std::string& loop) {
  std::string name = loop + "_tile";
  for (std::size_t count = 2; ir::declares(program, name); ++count) {
    if (count > ir::limits::rank) {
      refuse("{} has been tiled {} times, which is the limit", loop, ir::limits::rank);
    }
    name = fmt::format("{}_tile{}", loop, count);
  }
  return name;
}

void name_tiles(const ir::Program& program, const Arguments& arguments, std::vector<Tile>& tiles) {
  if (!arguments.has("name")) {
    for (Tile& tile : tiles) {
      tile.name = tile_name(program, tile.loop);
    }
    return;
  }
  const std::vector<std::string> names = arguments.names("name");
  if (names.size() != tiles.size()) {
    refuse("`name` needs one name for each loop");
  }
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    tiles[i].name = require_free(program, names[i]);
  }
}

std::vector<Tile> read_tiles(const ir::Program& program, const Call& call) {
  std::vector<Tile> tiles;
  Call naming;
  for (const auto& [keyword, value] : call.keywords) {
    const auto* size = std::get_if<std::int64_t>(&value);
    if (size == nullptr && keyword == "name") {
      naming.keywords.emplace_back(keyword, value);
    } else if (size == nullptr || *size < 1) {
      refuse("the tile size of {} must be a positive integer", keyword);
    } else if (std::ranges::find(tiles, keyword, &Tile::loop) != tiles.end()) {
      refuse("{} is named twice", keyword);
    } else {
      tiles.push_back({keyword, *size});
    }
  }
  if (tiles.empty() || !call.arguments.empty()) {
    refuse("it takes loops with their tile sizes, as in MapTiling(i=4, j=16)");
  }
  name_tiles(program, Arguments(naming, {}, {"name"}), tiles);
  return tiles;
}

/// The loop over the tiles of `loop`, which stands outside the `crossed` loops.
ir::Loop over_tiles(const ir::Loop& loop, const Tile& tile, std::span<const ir::Loop> crossed) {
  if (tile.size > widest_tile / loop.step) {
    refuse("a tile of {} would span more than {} indices", loop.index, widest_tile);
  }
  const bool on_threads = loop.schedule.placement == ir::Placement::Thread;
  return {
      .index = tile.name,
      .begin = least(loop.begin, crossed),
      .end = greatest(loop.end, crossed),
      .step = tile.size * loop.step,
      .is_map = loop.is_map,
      .schedule = {.placement = on_threads ? ir::Placement::Sequential : loop.schedule.placement}};
}

/// What is left of `loop` in one iteration of `tiles`, which stands at `context`.
ir::Loop within_tile(ir::Loop loop, const ir::Loop& tiles, const ir::Context& context) {
  // Without the index of a lone tile, fixed sizes give constant bounds.
  const bool alone = ir::prove(context, ir::le(tiles.end, tiles.begin + tiles.step));
  const ir::Expr first = alone ? tiles.begin : ir::symbol(tiles.index);
  if (loop.begin == tiles.begin) {
    loop.begin = first;
  } else {
    loop = starting_from(loop, first);
  }
  loop.end = ir::simplify(ir::minimum(first + tiles.step, loop.end));
  if (ir::is_concurrent(tiles.schedule.placement)) {
    loop.schedule.placement = ir::Placement::Sequential;
  }
  return loop;
}

/// Tiles those loops that form a perfect nest with the one at the cursor, and drops their `tiles`.
ir::Program tile_nest(const ir::Cursor& outermost, std::vector<Tile>& tiles) {
  ir::Context context = outermost.context();
  std::vector<Level> levels;
  std::vector<ir::Loop> inner;
  for (const ir::Loop* loop : ir::perfect_nest(loop_at(outermost))) {
    const auto tile = std::ranges::find(tiles, loop->index, &Tile::loop);
    if (tile == tiles.end()) {
      inner.push_back(*loop);
      continue;
    }
    ir::Loop outer = over_tiles(*loop, *tile, inner);
    outer.joined = loop->joined;
    inner.push_back(within_tile(*loop, outer, context));
    levels.push_back({outer, inner.size() - 1});
    context = context.with(ir::fact_of(outer));
    tiles.erase(tile);
  }
  inner.resize(levels.back().origin + 1);
  inner.front().joined = false;
  for (std::size_t origin = 0; origin < inner.size(); ++origin) {
    levels.push_back({inner[origin], origin});
  }
  return reorder(outermost, std::move(levels));
}

ir::Program run(const ir::Program& program, const Call& call) {
  std::vector<Tile> tiles = read_tiles(program, call);
  std::optional<ir::Program> result;
  while (!tiles.empty()) {
    std::vector<std::string> loops;
    std::ranges::transform(tiles, std::back_inserter(loops), &Tile::loop);
    result = tile_nest(require_loops(result ? *result : program, loops).front(), tiles);
  }
  return std::move(result).value_or(program);
}

Schedule candidates(const ir::Program& program) {
  constexpr std::int64_t outer_size = 4;
  constexpr std::int64_t inner_size = 8;
  Schedule calls;
  for (const ir::Cursor& cursor : all_loops(program)) {
    const ir::Loop& loop = loop_at(cursor);
    calls.push_back({"MapTiling", {}, {{loop.index, outer_size}}});
    if (const ir::Loop* inner = ir::sole_loop(loop.body)) {
      calls.push_back({"MapTiling", {}, {{loop.index, outer_size}, {inner->index, inner_size}}});
    }
  }
  return calls;
}

} // namespace

const Step map_tiling{"MapTiling", "MapTiling(LOOP=SIZE, ..., name=)",
                      "Cuts loops into tiles, and puts the loops over the tiles outside them.", run,
                      candidates};

} // namespace weir::transforms
