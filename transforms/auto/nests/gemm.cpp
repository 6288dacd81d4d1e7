#include "transforms/auto/nests/gemm.hpp"

#include "transforms/arguments.hpp"
#include "transforms/auto/nests/blocking.hpp"
#include "transforms/auto/nests/moves.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

constexpr std::int64_t enough = 8; // products, for threads to take whole ones

enum class Role : std::uint8_t { Left, LeftRows, Right, Result };

class Scheduler {
public:
  Scheduler(Planner& planner, const Contraction& contraction, const Blocking& blocking)
      : planner_(&planner), nest_(&contraction), blocking_(blocking), i_(contraction.row.index),
        j_(contraction.column.index), k_(contraction.depth.index) {}

  bool schedule() {
    if (!arrange_loops()) {
      return false;
    }
    for (const Operand& result : by_container(nest_->results)) {
      if (!stage_with_copies(result, column_tiles_, {i_, j_}, Role::Result)) {
        return false;
      }
    }
    for (const Operand& operand : by_container(nest_->right)) {
      pack(operand, blocks_.back(), Role::Right);
    }
    for (const Operand& operand : by_container(nest_->left)) {
      if (!blocking_.left_in_place && blocking_.packs_left) {
        pack(operand, blocks_[blocks_.size() - 2], Role::Left);
      } else if (blocking_.copies_left_rows && nest_->inner_sums.empty()) {
        stage_with_copies(operand, row_tiles_, {i_, k_}, Role::LeftRows);
      }
    }
    planner_->attempt({"Vectorize", {j_}});
    planner_->attempt({"Unroll", {i_}});
    planner_->attempt({"Unroll", {k_}, {{"by", blocking_.depth_unroll}}});
    for (const Operand& result : by_container(nest_->results)) {
      planner_->attempt({"FoldFill", {result.memlet.name()}});
    }
    const Names own = indices(nest_->batches) + indices(nest_->outer_sums) + blocks_;
    if (!is_one_of_many(planner_->program(), own.front())) {
      planner_->attempt(call_on("Parallelize", parallel_loops()));
    }
    return true;
  }

private:
  bool arrange_loops() {
    const bool in_place = blocking_.left_in_place;
    const std::string rows = tile_if_longer(*planner_, nest_->row, blocking_.block_rows);
    // A packed operand needs a loop to be staged in, even one that runs once.
    const std::string depth = in_place
                                  ? tile_if_longer(*planner_, nest_->depth, blocking_.block_depth)
                                  : tile(*planner_, k_, blocking_.block_depth);
    const std::string columns = tile(*planner_, j_, blocking_.block_columns);
    row_tiles_ = tile(*planner_, i_, blocking_.rows);
    column_tiles_ = tile(*planner_, j_, blocking_.columns);
    blocks_ = present(in_place ? Names{columns, rows, depth} : Names{rows, depth, columns});
    shared_out_ = in_place                       ? present({columns, rows})
                  : blocking_.shares_out_columns ? Names{columns}
                                                 : Names{row_tiles_, column_tiles_};
    const Names order = indices(nest_->batches) + indices(nest_->outer_sums) + blocks_ +
                        Names{row_tiles_, column_tiles_} + sums() + Names{i_, j_};
    return blocks_.size() >= (in_place ? 1 : 2) &&
           planner_->attempt(call_on("MapInterchange", order));
  }

  /// The loops that run while a tile of results stays in registers.
  Names sums() const { return Names{k_} + indices(nest_->inner_sums); }

  /// Threads take whole products where there are enough of them.
  Names parallel_loops() const {
    std::int64_t count = 1;
    for (const ir::Loop& batch : nest_->batches) {
      count = std::min(count * std::min(known_trips(batch).value_or(enough), enough), enough);
    }
    return count >= enough ? indices(nest_->batches) : shared_out_;
  }

  /// Copies an operand into the order in which the register tiles read it.
  void pack(const Operand& operand, const std::string& at, Role role) {
    const std::string& across = role == Role::Left ? i_ : j_;
    Names along = sums();
    std::erase_if(along, [&](const std::string& sum) { return !operand.varies_with(sum); });
    const Names order =
        Names{role == Role::Left ? row_tiles_ : column_tiles_} + along + Names{across};
    std::optional<Names> copy = stage_with_copies(operand, at, order, role);
    if (copy && copy->size() > 2 && operand.is_contiguous_in(across)) {
      // Whole rows of the source in turn, rather than a strip of every row.
      std::rotate(copy->begin(), copy->begin() + 1, copy->end() - 1);
      planner_->attempt(call_on("MapInterchange", *copy));
    }
  }

  /// LocalStorage, with fast copies. Gives the loops of the last copy.
  std::optional<Names> stage_with_copies(const Operand& operand, const std::string& at,
                                         const Names& order, Role role) {
    const std::optional<Staged> staged = stage(
        *planner_, {operand.memlet.name(), at, order, role == Role::Result ? "register" : ""});
    if (!staged) {
      return std::nullopt;
    }
    // A packed left operand is copied and read a scalar at a time.
    if (role != Role::Left && ir::is_complex(operand.memlet.type())) {
      planner_->attempt(
          {"ComplexLayout", {staged->buffer, role == Role::LeftRows ? "planar" : "blocked"}});
    }
    for (const Names& copy : staged->copies) {
      planner_->attempt({role == Role::Left ? "Unroll" : "Vectorize", {copy.back()}});
    }
    return staged->copies.empty() ? Names{} : staged->copies.back();
  }

  Planner* planner_;
  const Contraction* nest_;
  Blocking blocking_;
  std::string i_;
  std::string j_;
  std::string k_;
  /// The loops over cache blocks, outermost first.
  Names blocks_;
  /// The loops that threads share within one product.
  Names shared_out_;
  std::string row_tiles_;
  std::string column_tiles_;
};

} // namespace

bool is_one_of_many(const ir::Program& program, const std::string& outermost) {
  for (const ir::Cursor& cursor : loops_around(require_loop(program, outermost))) {
    if (const ir::Loop& outer = loop_at(cursor); outer.is_map) {
      return length(outer) >= enough;
    }
  }
  return false;
}

bool schedule_gemm(Planner& planner, const Contraction& contraction, const ir::Machine& machine) {
  return Scheduler(planner, contraction, choose_blocking(contraction, machine)).schedule();
}

} // namespace weir::transforms
