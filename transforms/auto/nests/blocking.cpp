#include "transforms/auto/nests/blocking.hpp"

#include "ir/integers.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace weir::transforms {
namespace {

/// A recent core starts two vector multiply-adds or loads a cycle. Each takes four cycles.
constexpr double issue_width = 2;
constexpr double latency = 4;
/// A pass of so many cycles hides the cost of its loop. A longer one only takes longer to compile.
constexpr double long_pass = 24;
/// These stand for an extent that is not known, in judging what partial tiles waste.
constexpr std::array<std::int64_t, 3> typical_extents{256, 1000, 2048};

constexpr std::int64_t deepest_block = 512;
/// The blocks that threads take when the left operand stays in place.
constexpr std::int64_t most_rows_in_place = 1024;
constexpr std::int64_t few_rows = 128;
constexpr std::int64_t narrow_block = 32;
constexpr std::int64_t blocks_to_share_out = 4;

/// Of one element of each of the operands.
std::int64_t bytes(const std::vector<Operand>& operands) {
  std::int64_t count = 0;
  for (const Operand& operand : operands) {
    count += ir::bytes(operand.memlet.type());
  }
  return count;
}

/// The share of the work on whole tiles that lands in the result.
double filling(const ir::Loop& loop, std::int64_t tile, std::int64_t unit) {
  if (const auto trips = known_trips(loop); trips && *trips > 0) {
    // The last tile of a known extent shrinks to fit, but a small tile is a slow one.
    const std::int64_t rest = *trips % tile;
    const std::int64_t cost =
        *trips - rest + (rest == 0 ? 0 : std::max(ir::round_up(rest, unit), tile * 2 / 3));
    return static_cast<double>(*trips) / static_cast<double>(cost);
  }
  double sum = 0;
  for (const std::int64_t trips : typical_extents) {
    sum += static_cast<double>(trips) / static_cast<double>(ir::round_up(trips, tile));
  }
  return sum / typical_extents.size();
}

/// A complex product has two terms for each part.
double chained(const Contraction& contraction) {
  return reals(contraction.results) == 2 ? 2 : 1;
}

/// The share of the peak that a register tile can reach; 0 if it does not fit the registers.
double efficiency(const Contraction& contraction, const ir::Machine& machine, std::int64_t rows,
                  std::int64_t vectors) {
  if (!fits_registers(contraction, machine, rows, vectors)) {
    return 0;
  }
  const std::int64_t columns = vectors * lanes(contraction, machine);
  return arithmetic_cycles(contraction, rows, vectors) /
         cycles_per_step(contraction, rows, vectors) * filling(contraction.row, rows, 1) *
         filling(contraction.column, columns, columns);
}

/// At most `most`, a multiple of `unit`, and cutting a known extent into even blocks.
std::int64_t block_size(const ir::Loop& loop, std::int64_t most, std::int64_t unit) {
  most = std::max(most / unit * unit, unit);
  const std::int64_t trips = known_trips(loop).value_or(0);
  if (trips <= 0) {
    return most;
  }
  const std::int64_t blocks = ir::ceil_div(trips, most);
  return ir::round_up(ir::ceil_div(trips, blocks), unit);
}

bool has_left_rows_along_memory(const Contraction& contraction) {
  return std::ranges::all_of(contraction.left, [&](const Operand& operand) {
    return operand.is_contiguous_in(contraction.depth.index);
  });
}

/// Complex products do so much for each byte that the left operand can come from far off, again for
/// each narrow block, if its rows lie along memory.
bool can_stream_left(const Contraction& contraction) {
  return reals(contraction.results) > 1 &&
         known_trips(contraction.row).value_or(0) <= most_rows_in_place &&
         has_left_rows_along_memory(contraction);
}

/// A block takes a little over half of its cache, and leaves the rest to what streams through.
std::int64_t share_of(std::int64_t cache) {
  return cache * 9 / 16;
}

/// The steps of the short sums for each step of the long one.
std::int64_t taps(const Contraction& contraction) {
  std::int64_t count = 1;
  for (const ir::Loop& loop : contraction.inner_sums) {
    count *= std::max<std::int64_t>(known_trips(loop).value_or(1), 1);
  }
  return count;
}

/// Blocks for packing both operands, around the best register tile up to this size.
Blocking packed_blocking(const Contraction& contraction, const ir::Machine& machine,
                         std::int64_t most_rows, std::int64_t most_vectors) {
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
  const double step =
      arithmetic_cycles(contraction, blocking.rows, blocking.columns / lanes(contraction, machine));
  blocking.depth_unroll = taps(contraction) > 1 ? 1 : 2 * step >= long_pass ? 2 : 4;

  const std::int64_t left = bytes(contraction.left) * taps(contraction);
  const std::int64_t right = bytes(contraction.right) * taps(contraction);
  const std::int64_t deepest = share_of(machine.l1_bytes) / (blocking.rows * left);
  const std::int64_t depth = block_size(contraction.depth, std::min(deepest, deepest_block), 8);
  const std::int64_t shared_cache = std::min(machine.l3_bytes / 4, 16 * machine.l2_bytes);
  blocking.block_depth = depth;
  blocking.block_rows = block_size(contraction.row, shared_cache / (depth * left), blocking.rows);
  blocking.block_columns = block_size(
      contraction.column, share_of(machine.l2_bytes) / (depth * right), blocking.columns);
  return blocking;
}

Blocking in_place(Blocking blocking, const Contraction& contraction, std::int64_t most_rows,
                  std::int64_t most_columns) {
  const std::int64_t for_sharing = length(contraction.column) / blocks_to_share_out;
  blocking.left_in_place = true;
  blocking.block_rows = block_size(contraction.row, most_rows, blocking.rows);
  blocking.block_columns =
      block_size(contraction.column, std::min(most_columns, for_sharing), blocking.columns);
  return blocking;
}

} // namespace

std::int64_t reals(const std::vector<Operand>& operands) {
  std::int64_t count = 0;
  for (const Operand& operand : operands) {
    count += ir::is_complex(operand.memlet.type()) ? 2 : 1;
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

bool fits_registers(const Contraction& contraction, const ir::Machine& machine, std::int64_t rows,
                    std::int64_t vectors) {
  const std::int64_t sums = reals(contraction.results) * rows * vectors;
  const std::int64_t factors = reals(contraction.right) * vectors + reals(contraction.left);
  const std::int64_t spare = contraction.is_multiply_add && machine.has_fma ? 0 : 1;
  return sums + factors + spare <= machine.vector_registers;
}

double arithmetic_cycles(const Contraction& contraction, std::int64_t rows, std::int64_t vectors) {
  const std::int64_t sums = reals(contraction.results);
  return static_cast<double>(sums * rows * vectors) * chained(contraction) / issue_width;
}

double cycles_per_step(const Contraction& contraction, std::int64_t rows, std::int64_t vectors) {
  const std::int64_t left = reals(contraction.left) * rows;
  const std::int64_t right = reals(contraction.right) * vectors;
  const double loads = static_cast<double>(left + right) / issue_width;
  // Loads are never wholly hidden, least of all those of the right operand, which come from L2.
  const double exposed = static_cast<double>(2 * left + 5 * right + 16) / 64;
  const double issue = std::max(arithmetic_cycles(contraction, rows, vectors), loads);
  // A chain of results with little slack makes others wait too, so the maximum is a soft one.
  const double chain = chained(contraction) * latency;
  return std::sqrt(std::hypot(issue * issue, chain * chain)) + exposed;
}

Blocking choose_blocking(const Contraction& contraction, const ir::Machine& machine) {
  const Blocking packed = packed_blocking(contraction, machine, 8, 4);
  const std::int64_t steps = packed.block_depth * taps(contraction);
  const std::int64_t rows = length(contraction.row);
  const bool left_fits_l2 = length(contraction.depth) <= packed.block_depth &&
                            rows <= share_of(machine.l2_bytes) / (steps * bytes(contraction.left));
  if (left_fits_l2) {
    return in_place(packed, contraction, rows + packed.rows,
                    share_of(machine.l1_bytes) / (steps * bytes(contraction.right)));
  }
  if (can_stream_left(contraction)) {
    // Rows of unknown number and stride get a low tile, if that has enough sums never to wait for
    // one: it needs fewer pointers, and leaves short extents fewer partial tiles.
    const Blocking low = packed_blocking(contraction, machine, 4, 2);
    const bool is_busy =
        arithmetic_cycles(contraction, low.rows, low.columns / lanes(contraction, machine)) >
        chained(contraction) * latency;
    Blocking blocking = in_place(rows == INT64_MAX && is_busy ? low : packed, contraction,
                                 most_rows_in_place, narrow_block);
    // Rows that lie a page apart share a set of L1, which has no room for two planes of them.
    const Operand& first = contraction.left.front();
    blocking.copies_left_rows = std::ranges::any_of(contraction.left, [&](const Operand& operand) {
      return operand.has_two_planes || operand.memlet.name() != first.memlet.name() ||
             operand.indices != first.indices;
    });
    return blocking;
  }
  Blocking blocking = packed;
  blocking.packs_left =
      length(contraction.column) > packed.block_columns || !has_left_rows_along_memory(contraction);
  blocking.shares_out_columns = rows <= few_rows && length(contraction.column) > rows;
  return blocking;
}

} // namespace weir::transforms
