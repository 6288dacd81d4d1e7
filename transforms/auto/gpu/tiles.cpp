#include "transforms/auto/gpu/tiles.hpp"

#include "transforms/auto/gpu/placing.hpp"
#include "transforms/auto/gpu/tuning.hpp"

#include <algorithm>

namespace weir::transforms::gpu {
namespace {

constexpr std::int64_t register_bytes = 4;

std::int64_t tiles_in(std::int64_t extent, std::int64_t size) {
  return (std::max<std::int64_t>(extent, 1) - 1) / size + 1;
}

Side widest_side(std::int64_t threads, const std::vector<Operand>& operands) {
  const std::int64_t element = std::max(widest_element(operands), register_bytes);
  return {threads, tuning::side_results, ir::Gpu::vector_bytes / element};
}

void halve_results(Side& side) {
  side.per_thread /= 2;
  side.run = std::min(side.run, side.per_thread);
}

/// Halves the longer side of each thread's tile. Columns stay longer, as they are contiguous.
void halve_results(Tiles& tiles) {
  halve_results(tiles.rows.per_thread >= tiles.columns.per_thread ? tiles.rows : tiles.columns);
}

std::int64_t results_per_thread(const Tiles& tiles) {
  return tiles.rows.per_thread * tiles.columns.per_thread;
}

void fit_registers(Tiles& tiles, const Contraction& nest, const ir::Gpu& gpu) {
  const std::int64_t each =
      std::max(widest_element(nest.results), register_bytes) * std::ssize(nest.results);
  const bool is_bound_by_loads = nest.is_multiply_add && nest.results.size() == 1 &&
                                 !ir::is_complex(nest.results.front().memlet.type());
  std::int64_t room = is_bound_by_loads && length(nest.depth) > tuning::short_sum
                          ? tuning::large_accumulator_bytes
                          : tuning::accumulator_bytes;
  if (gpu.platform == ir::Gpu::Platform::Hip) {
    room /= 2; // AMD's compiler loads the factors of many steps ahead, and would spill
  }
  while (results_per_thread(tiles) > 1 && results_per_thread(tiles) * each > room) {
    halve_results(tiles);
  }
}

void fit_extent(Side& side, std::int64_t extent) {
  while (side.size() / 2 >= extent && side.per_thread > 1) {
    halve_results(side);
  }
}

std::int64_t blocks(const Tiles& tiles, const Contraction& nest) {
  const auto count = [](const ir::Loop& loop, const Side& side) {
    return std::min(tiles_in(length(loop), side.size()), tuning::enough_blocks);
  };
  return count(nest.row, tiles.rows) * count(nest.column, tiles.columns) * iterations(nest.batches);
}

void fill_device(Tiles& tiles, const Contraction& nest) {
  constexpr std::int64_t least_results = 16;
  while (blocks(tiles, nest) < tuning::enough_blocks && results_per_thread(tiles) > least_results) {
    halve_results(tiles);
  }
  if (blocks(tiles, nest) * 2 > tuning::enough_blocks) {
    return;
  }
  const std::int64_t parts = 4 * tuning::enough_blocks / blocks(tiles, nest);
  const std::optional<std::int64_t> depth = known_trips(nest.depth);
  const std::int64_t chunk = depth ? tiles_in(tiles_in(*depth, parts), tuning::least_depth_chunk) *
                                         tuning::least_depth_chunk
                                   : tuning::unknown_depth_chunk;
  if (length(nest.depth) >= 2 * chunk) {
    tiles.depth_chunk = chunk;
  }
}

/// For each step of the sum, with both copies of each buffer.
std::int64_t shared_bytes(const std::vector<Operand>& operands, const Side& side) {
  std::int64_t size = 0;
  for (const Operand& operand : operands) {
    size += 2 * (side.size() + padding(operand)) * ir::bytes(operand.memlet.type());
  }
  return size;
}

} // namespace

std::int64_t padding(const Operand& operand) {
  return ir::Gpu::vector_bytes / ir::bytes(operand.memlet.type());
}

std::optional<Tiles> choose_tiles(const Contraction& contraction, const ir::Gpu& gpu) {
  const std::int64_t rows = length(contraction.row);
  const std::int64_t columns = length(contraction.column);
  if (std::min(rows, columns) < tuning::least_product_side ||
      length(contraction.depth) < tuning::depth) {
    return std::nullopt;
  }
  Tiles tiles{widest_side(tuning::row_threads, contraction.left),
              widest_side(tuning::column_threads, contraction.right), tuning::depth};
  fit_extent(tiles.rows, rows);
  fit_extent(tiles.columns, columns);
  fit_registers(tiles, contraction, gpu);
  fill_device(tiles, contraction);

  const std::int64_t step =
      shared_bytes(contraction.left, tiles.rows) + shared_bytes(contraction.right, tiles.columns);
  while (tiles.depth * step > ir::Gpu::shared_bytes) {
    tiles.depth /= 2;
  }
  return tiles.depth > 0 ? std::optional(tiles) : std::nullopt;
}

} // namespace weir::transforms::gpu
