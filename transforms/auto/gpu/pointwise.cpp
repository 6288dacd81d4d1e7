#include "transforms/auto/gpu/pointwise.hpp"

#include "ir/shared_memory.hpp"
#include "ir/simplify.hpp"
#include "transforms/arguments.hpp"
#include "transforms/auto/gpu/placing.hpp"
#include "transforms/auto/gpu/tuning.hpp"
#include "transforms/loops/bounds.hpp"

#include <algorithm>

namespace weir::transforms::gpu {
namespace {

Names without(Names names, const Names& unwanted) {
  std::erase_if(names, [&](const std::string& name) { return std::ranges::count(unwanted, name); });
  return names;
}

// Transpositions.

/// The operands that `across` strides through, and `along` walks along.
std::vector<Operand> transposed(const Leaf& leaf, const ir::Loop& along, const ir::Loop& across) {
  std::vector<Operand> found = leaf.operands;
  std::erase_if(found, [&](const Operand& operand) {
    return !operand.is_transposed(along.index, across.index);
  });
  return by_container(found);
}

/// A tile of each transposed operand passes through shared memory, so that both of its copies
/// follow rows. One element of padding puts the tile's columns in different banks.
bool tile_transposition(Planner& planner, const Leaf& leaf, const ir::Loop& row,
                        const ir::Loop& column, const ir::Gpu& gpu) {
  const std::vector<Operand> operands = transposed(leaf, row, column);
  if (operands.empty() || std::min(length(row), length(column)) < tuning::least_transposed) {
    return false;
  }
  const bool is_narrow = widest_element(operands) * std::ssize(operands) <= 4;
  const std::int64_t side = is_narrow ? tuning::transposed_narrow : tuning::transposed_wide;
  const std::int64_t lanes = std::min<std::int64_t>(gpu.warp, side);
  const std::vector<std::int64_t> threads{tuning::block_threads / lanes, lanes};

  const Names inside{row.index, column.index};
  const Names tiles{tile(planner, row.index, side), tile(planner, column.index, side)};
  const Names blocks = without(indices(leaf.loops), inside) + tiles;
  if (present(tiles) != tiles || !arrange(planner, blocks + inside) ||
      !place_on_blocks(planner, blocks) || !place_on_threads(planner, inside, threads)) {
    return false;
  }
  std::int64_t room = ir::Gpu::shared_bytes;
  for (const Operand& operand : operands) {
    Planner trial = planner;
    const std::optional<Staged> staged =
        stage(trial, {.container = operand.memlet.name(), .at = tiles.back(), .storage = "shared"});
    if (!staged || !trial.attempt({"Layout", {staged->buffer}, {{"pad", 1}}})) {
      continue;
    }
    for (const Names& copy : staged->copies) {
      if (copy.size() == threads.size()) {
        place_on_threads(trial, copy, threads);
      }
    }
    const std::int64_t size =
        ir::shared_bytes(require_local(trial.program(), staged->buffer).container);
    if (size <= room) {
      room -= size;
      planner = std::move(trial);
    }
  }
  return true;
}

// Several elements for each thread. With one, too few loads are in flight to keep memory busy.

/// Whether an array is read at nearby offsets of the loop.
bool slides_along(const Leaf& leaf, const ir::Loop& loop) {
  const auto is_read_again = [&](const Operand& operand, std::int64_t later) {
    const ir::Substitution next{{loop.index, ir::symbol(loop.index) + later * loop.step}};
    const ir::Expr shifted = ir::simplify(ir::substitute(operand.memlet, next));
    return std::ranges::any_of(
        leaf.operands, [&](const Operand& other) { return ir::simplify(other.memlet) == shifted; });
  };
  return std::ranges::any_of(leaf.operands, [&](const Operand& operand) {
    return !operand.is_written && operand.varies_with(loop.index) &&
           (is_read_again(operand, 1) || is_read_again(operand, 2));
  });
}

/// A thread takes consecutive rows, and so reads once the elements that they share.
bool tile_rows(Planner& planner, const Leaf& leaf, const ir::Loop& row, const ir::Loop& column) {
  Names grid = without(indices(leaf.loops), {column.index}) + Names{column.index};
  const std::string rows = tile(planner, row.index, tuning::thread_rows);
  std::ranges::replace(grid, row.index, rows);
  if (rows.empty() || !arrange(planner, grid + Names{row.index}) || !place_on_grid(planner, grid)) {
    return false;
  }
  planner.attempt({"Unroll", {row.index}});
  widen(planner, leaf, column);
  return true;
}

/// One that a stencil slides along; or any, for a light body that cannot use wide accesses.
std::optional<ir::Loop> row_to_tile(const Leaf& leaf, std::vector<ir::Loop> rows,
                                    const ir::Loop& column, const ir::Gpu& gpu) {
  std::erase_if(rows, is_short);
  if (rows.empty() || length(column) < gpu.warp || !is_bound_by_memory(leaf, tuning::thread_rows)) {
    return std::nullopt;
  }
  const auto slides = [&](const ir::Loop& row) { return slides_along(leaf, row); };
  if (const auto found = std::ranges::find_if(rows, slides); found != rows.end()) {
    return *found;
  }
  return lacks_width(leaf, column) ? std::optional(rows.back()) : std::nullopt;
}

} // namespace

void schedule_pointwise(Planner& planner, const Leaf& leaf, const ir::Gpu& gpu) {
  const std::vector<ir::Loop> loops = by_locality(leaf, leaf.loops);
  const ir::Loop& column = loops.back();
  if (is_rectangular(loops)) {
    const std::span<const ir::Loop> rows = std::span(loops).first(loops.size() - 1);
    for (const ir::Loop& row : rows) {
      if (planner.try_out(tile_transposition, leaf, row, column, gpu)) {
        return;
      }
    }
    if (const auto row = row_to_tile(leaf, {rows.begin(), rows.end()}, column, gpu);
        row && planner.try_out(tile_rows, leaf, *row, column)) {
      return;
    }
  }
  const bool follows_memory = arrange(planner, indices(loops));
  place_on_grid(planner, indices(follows_memory ? loops : leaf.loops));
  if (follows_memory) {
    widen(planner, leaf, column);
    if (lacks_width(leaf, column)) {
      overlap_loads(planner, leaf, column.index, column);
    }
  }
}

} // namespace weir::transforms::gpu
