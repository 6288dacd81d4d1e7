// Chooses how a batch of small products fills vectors and registers, by counting cycles.
#pragma once

#include "ir/machine.hpp"
#include "transforms/auto/nests/contraction.hpp"

namespace weir::transforms {

struct BatchShape {
  enum class Form : std::uint8_t {
    /// The lanes run along a row of one product, with a vector for each part of a complex number.
    Rows,
    /// The same, but with half as many complex numbers, which stay interleaved in one vector.
    Pairs,
    /// Each lane takes a product of its own, from transposed copies of the operands.
    Across,
  };

  bool is_across() const { return form == Form::Across; }

  Form form = Form::Rows;
  std::int64_t lanes = 1;
  /// The register tile, in elements of one product.
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  /// Along rows: whether the right operand is first copied into whole vectors of each part.
  bool packs_right = false;
  /// Across: whether whole results are transposed back, rather than each register tile.
  bool buffers_results = false;
};

/// The real numbers that are transposed at once, of a row whose length is not known.
inline constexpr std::int64_t open_record = 4;

/// Up to this, one of these shapes beats blocks and panels.
inline constexpr std::int64_t longest_small_side = 24;
/// The same for sides that only a call gives: a product for each lane must fit in L1.
std::int64_t longest_open_side(const Contraction& batch, const ir::Machine& machine);

/// The loop of the batch that lanes would take.
const ir::Loop& lane_loop(const Contraction& batch);

BatchShape choose_shape(const Contraction& batch, const ir::Machine& machine);

} // namespace weir::transforms
