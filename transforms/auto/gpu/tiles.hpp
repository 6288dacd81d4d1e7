// Sizes a contraction's tiles to a GPU's registers and shared memory, and to the known extents.
#pragma once

#include "ir/machine.hpp"
#include "transforms/auto/nests/contraction.hpp"

namespace weir::transforms::gpu {

/// The rows or the columns of a block's tile. Each thread takes runs of adjacent ones in turn, so
/// that a warp reads whole vectors from distinct banks.
struct Side {
  std::int64_t threads;
  std::int64_t per_thread;
  std::int64_t run;

  std::int64_t size() const { return threads * per_thread; }
};

struct Tiles {
  Side rows;
  Side columns;
  /// How much of the sum is in shared memory at a time.
  std::int64_t depth;
  /// How much of the sum one block makes, if blocks share it.
  std::optional<std::int64_t> depth_chunk{};
};

/// There are none for a product that is too small or too thin to gain from them.
std::optional<Tiles> choose_tiles(const Contraction& contraction, const ir::Gpu& gpu);

/// The unused elements after each row of the operand's buffer, which spread its columns over the
/// banks.
std::int64_t padding(const Operand& operand);

} // namespace weir::transforms::gpu
