#include "transforms/auto/nests/batched_gemm.hpp"

#include "transforms/arguments.hpp"
#include "transforms/auto/nests/batch_shapes.hpp"
#include "transforms/auto/nests/blocking.hpp"
#include "transforms/auto/nests/gemm.hpp"
#include "transforms/auto/nests/moves.hpp"
#include "transforms/auto/nests/small_batch.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

/// The products for which a shared operand is packed once.
constexpr std::int64_t products_per_packing = 8;
/// A longer sum is unrolled in part, or the compiler would load too far ahead, and spill.
constexpr std::int64_t short_sum = 5;
constexpr std::int64_t depth_unroll = 4;
/// The real numbers of a matrix that one straight-line copy may take.
constexpr std::int64_t longest_record = 64;

class Scheduler {
public:
  Scheduler(Planner& planner, const Contraction& batch, const BatchShape& shape)
      : planner_(&planner), nest_(&batch), shape_(shape), i_(batch.row.index),
        j_(batch.column.index), k_(batch.depth.index), batches_(indices(batch.batches)) {}

  bool schedule() {
    if (!(shape_.is_across() ? across_the_batch() : along_rows())) {
      return false;
    }
    planner_->attempt({"FoldFill", {nest_->results.front().memlet.name()}});
    if (!is_one_of_many(planner_->program(), batches_.front())) {
      planner_->attempt(call_on("Parallelize", batches_));
    }
    return true;
  }

private:
  bool along_rows() {
    if (!arrange(*planner_, batches_ + Names{i_, j_, k_})) {
      return false;
    }
    if (shape_.packs_right) {
      pack_right();
    }
    return accumulate_in_registers(nest_->results.front().memlet.name(), {});
  }

  void pack_right() {
    const Operand& right = nest_->right.front();
    if (!right.varies_with(batches_.back())) {
      const std::string tiles = tile(*planner_, batches_.back(), products_per_packing);
      batches_.back() = tiles.empty() ? batches_.back() : tiles;
    }
    if (const auto packed = buffer({right.memlet.name(), batches_.back(), {k_, j_}})) {
      planner_->attempt({"Vectorize", {packed->copies.front().back()}});
      planner_->attempt({"Unroll", {packed->copies.front().front()}});
    }
  }

  bool across_the_batch() {
    const std::string lanes = lane_loop(*nest_).index;
    std::erase(batches_, lanes);
    batches_.push_back(tile(*planner_, lanes, shape_.lanes));
    if (batches_.back().empty() || !arrange(*planner_, batches_ + Names{i_, j_, k_, lanes})) {
      return false;
    }
    transpose(nest_->left.front(), nest_->row, nest_->depth);
    transpose(nest_->right.front(), nest_->depth, nest_->column);
    const Operand& result = nest_->results.front();
    const std::optional<std::string> results = shape_.buffers_results
                                                   ? transpose(result, nest_->row, nest_->column)
                                                   : result.memlet.name();
    return results && accumulate_in_registers(*results, {lanes});
  }

  /// Gives each element of an operand's matrix a vector, with a lane for each product.
  std::optional<std::string> transpose(const Operand& operand, ir::Loop rows, ir::Loop columns) {
    const std::string& lanes = lane_loop(*nest_).index;
    if (operand.is_transposed(rows.index, columns.index)) {
      std::swap(rows, columns);
    }
    const Stage wanted{operand.memlet.name(), batches_.back(), {rows.index, columns.index, lanes}};
    const std::optional<Staged> staged = operand.varies_with(lanes) ? buffer(wanted) : std::nullopt;
    if (!staged) {
      return std::nullopt;
    }
    for (const Names& copy : staged->copies) {
      if (!known_trips(columns)) {
        tile(*planner_, copy[1], open_record / reals({operand}));
      }
      const bool is_short = known_trips(columns) &&
                            length(rows) <= longest_record / (length(columns) * reals({operand}));
      copy_in_records(copy, is_short);
    }
    return staged->buffer;
  }

  /// Lowering transposes what the body of a vector loop moves, so that takes a row or all rows.
  void copy_in_records(const Names& copy, bool takes_all_rows) {
    const std::string& lanes = copy[2];
    const Names record = takes_all_rows ? Names{copy[0], copy[1]} : Names{copy[1]};
    arrange(*planner_, Names{lanes} + record);
    for (const std::string& loop : record) {
      planner_->attempt({"Unroll", {loop}});
    }
    planner_->attempt({"Vectorize", {lanes}});
  }

  /// `lanes` is the loop of the batch that runs inside the tile, if there is one.
  bool accumulate_in_registers(const std::string& results, const Names& lanes) {
    const Names tiles{tile(*planner_, i_, shape_.rows), tile(*planner_, j_, shape_.columns)};
    const Names own = Names{i_, j_} + lanes;
    if (present(tiles) != tiles || !arrange(*planner_, tiles + Names{k_} + own)) {
      return false;
    }
    const std::optional<Staged> staged = buffer({results, tiles.back(), own, "register"});
    if (!staged || !vectorise(own.back())) {
      return false;
    }
    for (const Names& copy : staged->copies) {
      if (shape_.is_across() && !shape_.buffers_results) {
        copy_in_records(copy, open_sides(*nest_).empty());
      } else {
        vectorise(copy.back());
      }
    }
    for (const std::string& loop : std::span(own).first(own.size() - 1)) {
      planner_->attempt({"Unroll", {loop}});
    }
    if (length(nest_->depth) <= short_sum) {
      planner_->attempt({"Unroll", {k_}});
    } else if (known_trips(nest_->depth)) {
      planner_->attempt({"Unroll", {k_}, {{"by", depth_unroll}}});
    }
    return true;
  }

  bool keeps_pairs() const { return shape_.form == BatchShape::Form::Pairs; }

  bool vectorise(const std::string& loop) {
    return planner_->attempt(keeps_pairs() ? Call{"Vectorize", {loop}, {{"width", shape_.lanes}}}
                                           : Call{"Vectorize", {loop}});
  }

  /// LocalStorage, with complex numbers laid out as their vectors are.
  std::optional<Staged> buffer(const Stage& wanted) {
    const std::optional<Staged> staged = stage(*planner_, wanted);
    if (staged && !keeps_pairs() &&
        ir::is_complex(require_container(planner_->program(), staged->buffer).type)) {
      planner_->attempt({"ComplexLayout", {staged->buffer, "blocked"}});
    }
    return staged;
  }

  Planner* planner_;
  const Contraction* nest_;
  BatchShape shape_;
  std::string i_;
  std::string j_;
  std::string k_;
  /// The loops that threads share, outermost first.
  Names batches_;
};

} // namespace

bool schedule_batched_gemm(Planner& planner, const Contraction& batch, const ir::Machine& machine) {
  return Scheduler(planner, batch, choose_shape(batch, machine)).schedule();
}

} // namespace weir::transforms
