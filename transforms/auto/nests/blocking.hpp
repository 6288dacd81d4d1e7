// Sizes a contraction's tiles to a machine's registers and caches.
#pragma once

#include "ir/machine.hpp"
#include "transforms/auto/nests/contraction.hpp"

namespace weir::transforms {

struct Blocking {
  /// The register tile.
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  std::int64_t depth_unroll = 1;
  /// The cache blocks. A row of the left block stays in L1 while the right block streams from L2.
  std::int64_t block_rows = 1;
  std::int64_t block_columns = 1;
  std::int64_t block_depth = 1;
  /// The left operand is read where it lies, and each thread packs its own narrow blocks of the
  /// right one. Threads then share nothing that they write, which small products cannot afford to.
  bool left_in_place = false;
  /// Even so, the rows of one register tile are first copied close together.
  bool copies_left_rows = false;
  /// Packing pays only if several blocks of the other operand meet the packed one.
  bool packs_left = true;
  /// With few rows, threads take blocks of columns and each packs its own.
  bool shares_out_columns = false;
};

/// The real numbers in one element of each of the operands.
std::int64_t reals(const std::vector<Operand>& operands);
std::int64_t lanes(const Contraction& contraction, const ir::Machine& machine);

// For a register tile of so many rows and vectors.

bool fits_registers(const Contraction& contraction, const ir::Machine& machine, std::int64_t rows,
                    std::int64_t vectors);
/// One step of the sum: its multiply-adds alone, and with the waits for loads and results.
double arithmetic_cycles(const Contraction& contraction, std::int64_t rows, std::int64_t vectors);
double cycles_per_step(const Contraction& contraction, std::int64_t rows, std::int64_t vectors);

Blocking choose_blocking(const Contraction& contraction, const ir::Machine& machine);

} // namespace weir::transforms
