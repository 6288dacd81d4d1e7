#include "transforms/auto/nests/blocking.hpp"

#include <algorithm>
#include <bit>

namespace weir::transforms {
namespace {

/// The figures of a recent core: two vector multiply-adds or loads a cycle, after four cycles.
constexpr double issue_width = 2;
constexpr double latency = 4;
/// Stands for an extent that is not known, in judging what partial tiles waste.
constexpr double typical_extent = 400;

/// The real numbers in one element of each of the operands, and their bytes.
std::int64_t reals(const std::vector<Operand>& operands) {
  std::int64_t count = 0;
  for (const Operand& operand : operands) {
    count += ir::is_complex(operand.memlet.type()) ? 2 : 1;
  }
  return count;
}

std::int64_t bytes(const std::vector<Operand>& operands) {
  std::int64_t count = 0;
  for (const Operand& operand : operands) {
    count += ir::bytes(operand.memlet.type());
  }
  return count;
}

std::int64_t lanes(const Contraction& contraction, const ir::Machine& machine) {
  int widest = 1;
  for (const auto* operands : {&contraction.results, &contraction.left, &contraction.right}) {
    for (const Operand& operand : *operands) {
      widest = std::max(widest, ir::bytes(ir::real_type(operand.memlet.type())));
    }
  }
  return machine.vector_bytes / widest;
}

std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/// The share of the work on whole tiles that lands in the result.
double filling(const ir::Loop& loop, std::int64_t tile) {
  if (const auto trips = known_trips(loop); trips && *trips > 0) {
    return static_cast<double>(*trips) / static_cast<double>(round_up(*trips, tile));
  }
  return typical_extent / (typical_extent + static_cast<double>(tile - 1) / 2);
}

/// The share of the peak that a register tile can reach; 0 if it does not fit the registers.
double efficiency(const Contraction& contraction, const ir::Machine& machine, std::int64_t rows,
                  std::int64_t vectors) {
  const std::int64_t sums = reals(contraction.results);
  const std::int64_t left = reals(contraction.left);
  const std::int64_t right = reals(contraction.right);
  const std::int64_t spare = contraction.is_multiply_add && machine.has_fma ? 0 : 1;
  if (sums * rows * vectors + right * vectors + left + spare > machine.vector_registers) {
    return 0;
  }
  const auto chained = static_cast<double>(sums == 2 ? 2 : 1); // a complex product has two terms
  const double arithmetic = static_cast<double>(sums * rows * vectors) * chained / issue_width;
  const double loads = static_cast<double>(left * rows + right * vectors) / issue_width;
  // Loads and the loop's own instructions are never wholly hidden.
  const double cycles = std::max({arithmetic, loads, chained * latency * 1.03}) + (loads + 1) / 32;
  return arithmetic / cycles * filling(contraction.row, rows) *
         filling(contraction.column, vectors * lanes(contraction, machine));
}

/// At most `most`, a multiple of `unit`, and cutting a known extent into even blocks.
std::int64_t block_size(const ir::Loop& loop, std::int64_t most, std::int64_t unit) {
  most = std::max(most / unit * unit, unit);
  const std::int64_t trips = known_trips(loop).value_or(0);
  if (trips <= 0) {
    return most;
  }
  const std::int64_t blocks = round_up(trips, most) / most;
  return round_up(round_up(trips, blocks) / blocks, unit);
}

} // namespace

Blocking choose_blocking(const Contraction& contraction, const ir::Machine& machine) {
  constexpr std::int64_t most_rows = 8;
  constexpr std::int64_t most_vectors = 4;
  Blocking blocking{.rows = 1, .columns = lanes(contraction, machine)};
  double best = 0;
  for (std::int64_t vectors = 1; vectors <= most_vectors; ++vectors) {
    for (std::int64_t rows = 1; rows <= most_rows; ++rows) {
      if (const double offer = efficiency(contraction, machine, rows, vectors); offer > best) {
        best = offer;
        blocking.rows = rows;
        blocking.columns = vectors * lanes(contraction, machine);
      }
    }
  }

  std::int64_t taps = 1;
  for (const ir::Loop& loop : contraction.inner_sums) {
    taps *= std::max<std::int64_t>(known_trips(loop).value_or(1), 1);
  }
  const std::int64_t left = bytes(contraction.left) * taps;
  const std::int64_t right = bytes(contraction.right) * taps;
  constexpr std::int64_t longest_depth = 256;
  blocking.block_depth =
      block_size(contraction.depth, std::max<std::int64_t>(longest_depth / taps, 8), 1);
  blocking.block_columns = block_size(
      contraction.column, machine.l2_bytes / 2 / (blocking.block_depth * right), blocking.columns);
  const std::int64_t shared_cache = std::min(machine.l3_bytes / 4, 8 * machine.l2_bytes);
  blocking.block_rows =
      block_size(contraction.row, shared_cache / (blocking.block_depth * left), blocking.rows);

  const auto rows = known_trips(contraction.row);
  const auto depth = known_trips(contraction.depth);
  blocking.left_is_resident =
      rows && depth && *depth <= blocking.block_depth &&
      *rows <= machine.l2_bytes / 2 / std::max<std::int64_t>(*depth * left, 1);
  return blocking;
}

} // namespace weir::transforms
