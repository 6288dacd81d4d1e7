#include "transforms/auto/nests/batch_shapes.hpp"

#include "transforms/auto/nests/blocking.hpp"
#include "transforms/auto/nests/small_batch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weir::transforms {
namespace {

/// What starting and leaving a tile's loop takes.
constexpr double tile_cycles = 2;
/// Stands for a side whose length is not known. Tiles that divide it waste little of a short one.
constexpr std::int64_t typical_side = 4;
/// A sum of this many steps is too long to overlap with that of the next tile.
constexpr double long_sum = 24;
/// A step of a complex sum takes two multiply-adds, one after the other.
constexpr double two_latencies = 8.5;

using Form = BatchShape::Form;

class Estimate {
public:
  Estimate(const Contraction& batch, const ir::Machine& machine, Form form)
      : batch_(&batch), machine_(&machine), form_(form),
        lanes_(lanes(batch, machine) / (form == Form::Pairs ? 2 : 1)),
        is_open_(!open_sides(batch).empty()), rows_(known_trips(batch.row).value_or(typical_side)),
        columns_(known_trips(batch.column).value_or(typical_side)),
        depth_(known_trips(batch.depth).value_or(typical_side)) {}

  /// The shape with the best register tile, and its cycles for each product.
  std::pair<BatchShape, double> best() const {
    BatchShape shape{.form = form_, .lanes = lanes_};
    const bool is_across = shape.is_across();
    shape.packs_right =
        form_ == Form::Rows && cycles_to_move(batch_->right.front(), batch_->column) > 1;
    std::pair best(shape, HUGE_VAL);
    const std::int64_t unit = is_across ? 1 : lanes_;
    const std::int64_t fewest = is_open_ ? open_record / reals(batch_->results) : unit;
    for (std::int64_t columns = std::min(fewest, std::max(columns_, unit));
         columns < columns_ + unit; columns += unit) {
      for (shape.rows = 1; shape.rows <= rows_; ++shape.rows) {
        shape.columns = std::min(columns, columns_);
        if (const double cycles = arithmetic(shape); cycles < best.second) {
          best = {shape, cycles};
        }
      }
    }
    // A buffer of open sides would be cleared whole, however little of it a call uses.
    best.first.buffers_results =
        is_across && !is_open_ && (best.first.rows < rows_ || best.first.columns < columns_);
    best.second = is_across ? (best.second + transpositions()) / static_cast<double>(lanes_)
                            : best.second + row_moves(shape);
    return best;
  }

private:
  /// What is left after whole vectors runs in ever narrower ones.
  std::int64_t vectors_in(std::int64_t columns) const {
    return columns / lanes_ + std::popcount(static_cast<std::uint64_t>(columns % lanes_));
  }

  /// Each vector of the right operand is needed twice: as it is, and times i, which takes a shuffle
  /// and a product. A last odd column has two scalars for a vector.
  double tile_of_pairs(std::int64_t rows, std::int64_t columns) const {
    const std::int64_t vectors = vectors_in(columns) + columns % 2;
    if ((rows + 2) * vectors + 2 > machine_->vector_registers) {
      return HUGE_VAL;
    }
    const auto steps = static_cast<double>(depth_);
    const auto issue = static_cast<double>((rows + 1) * vectors);
    const double loads = static_cast<double>(2 * rows + vectors) / 2;
    const double waiting = std::max({issue, loads, two_latencies}) + loads / 8;
    return steps * std::lerp(issue, waiting, steps / long_sum) + tile_cycles;
  }

  double tile(std::int64_t rows, std::int64_t columns) const {
    if (rows == 0 || columns == 0) {
      return 0;
    }
    if (form_ == Form::Pairs) {
      return tile_of_pairs(rows, columns);
    }
    const std::int64_t vectors = form_ == Form::Across ? columns : vectors_in(columns);
    if (!fits_registers(*batch_, *machine_, rows, vectors)) {
      return HUGE_VAL;
    }
    const auto steps = static_cast<double>(depth_);
    const double step = std::lerp(arithmetic_cycles(*batch_, rows, vectors),
                                  cycles_per_step(*batch_, rows, vectors), steps / long_sum);
    return steps * step + tile_cycles;
  }

  double arithmetic(const BatchShape& shape) const {
    const auto strip = [&](std::int64_t rows) {
      const std::int64_t whole = columns_ / shape.columns;
      return static_cast<double>(whole) * tile(rows, shape.columns) +
             tile(rows, columns_ % shape.columns);
    };
    const std::int64_t whole = rows_ / shape.rows;
    return static_cast<double>(whole) * strip(shape.rows) + strip(rows_ % shape.rows);
  }

  /// To copy one vector of an operand's elements along this loop, with all their parts.
  double cycles_to_move(const Operand& operand, const ir::Loop& along) const {
    const auto parts = static_cast<double>(reals({operand}));
    if (!operand.is_contiguous_in(along.index)) {
      return parts * static_cast<double>(lanes_);
    }
    if (parts == 1 || operand.has_two_planes || form_ == Form::Pairs) {
      return 1;
    }
    // Only rows of whole vectors can keep the order of lanes that needs the fewest shuffles.
    return columns_ % lanes_ == 0 ? parts : 2 * parts;
  }

  double row_moves(const BatchShape& shape) const {
    const auto row = [&](const Operand& operand) {
      return static_cast<double>(vectors_in(columns_)) * cycles_to_move(operand, batch_->column);
    };
    const Operand& right = batch_->right.front();
    const bool packs_each = shape.packs_right && right.varies_with(batch_->batches.back().index);
    return static_cast<double>(rows_) * row(batch_->results.front()) +
           (packs_each ? static_cast<double>(depth_) * row(right) : 0);
  }

  /// Each vector goes through a stage of shuffles for each doubling of the lanes. Those of 64 bytes
  /// have only one port, which they take from the multiply-adds.
  double transpositions() const {
    const double stages = std::log2(lanes_) * (machine_->vector_bytes == 64 ? 2 : 1);
    const std::string& loop = lane_loop(*batch_).index;
    const auto of = [&](const std::vector<Operand>& operands, std::int64_t elements) {
      const Operand& operand = operands.front();
      const double each = operand.is_contiguous_in(loop) ? 1 : stages;
      return operand.varies_with(loop) ? static_cast<double>(elements * reals(operands)) * each : 0;
    };
    return of(batch_->left, rows_ * depth_) + of(batch_->right, depth_ * columns_) +
           of(batch_->results, rows_ * columns_);
  }

  const Contraction* batch_;
  const ir::Machine* machine_;
  Form form_;
  std::int64_t lanes_;
  bool is_open_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t depth_;
};

bool has_rows_of_pairs(const Contraction& batch, const ir::Machine& machine) {
  const ir::Type type = batch.results.front().memlet.type();
  const auto is_a_row = [&](const Operand& operand) {
    return operand.memlet.type() == type && !operand.has_two_planes &&
           operand.is_contiguous_in(batch.column.index);
  };
  return ir::is_complex(type) && lanes(batch, machine) > 2 && is_a_row(batch.results.front()) &&
         is_a_row(batch.right.front()) && batch.left.front().memlet.type() == type;
}

} // namespace

std::int64_t longest_open_side(const Contraction& batch, const ir::Machine& machine) {
  constexpr std::int64_t most = 16;
  const std::int64_t vectors = reals(batch.left) + reals(batch.right) + reals(batch.results);
  const std::int64_t elements = machine.l1_bytes / (vectors * machine.vector_bytes);
  return std::clamp(static_cast<std::int64_t>(std::sqrt(elements)), typical_side, most);
}

const ir::Loop& lane_loop(const Contraction& batch) {
  constexpr std::int64_t long_enough = 64;
  return *std::ranges::max_element(
      batch.batches.rbegin(), batch.batches.rend(), {},
      [&](const ir::Loop& loop) { return std::min(length(loop), long_enough); });
}

BatchShape choose_shape(const Contraction& batch, const ir::Machine& machine) {
  if (!open_sides(batch).empty()) {
    return Estimate(batch, machine, Form::Across).best().first;
  }
  std::vector offers{Estimate(batch, machine, Form::Rows).best()};
  if (has_rows_of_pairs(batch, machine)) {
    offers.push_back(Estimate(batch, machine, Form::Pairs).best());
  }
  if (length(lane_loop(batch)) >= lanes(batch, machine)) {
    offers.push_back(Estimate(batch, machine, Form::Across).best());
  }
  return std::ranges::min(offers, {}, &std::pair<BatchShape, double>::second).first;
}

} // namespace weir::transforms
