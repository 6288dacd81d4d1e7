#include "transforms/auto/nests/gemm.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/auto/nests/blocking.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>
#include <utility>

namespace weir::transforms {
namespace {

using Names = std::vector<std::string>;

/// Less the empty ones, which stand for tile loops that were not needed.
Names present(Names names) {
  std::erase(names, "");
  return names;
}

Names indices(const std::vector<ir::Loop>& loops) {
  Names names;
  std::ranges::transform(loops, std::back_inserter(names), &ir::Loop::index);
  return names;
}

Names operator+(Names front, const Names& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

Call call_on(std::string step, const Names& names) {
  return {std::move(step), {names.begin(), names.end()}};
}

/// One operand for each container.
std::vector<Operand> by_container(std::vector<Operand> operands) {
  std::set<std::string> seen;
  std::erase_if(operands,
                [&](const Operand& operand) { return !seen.insert(operand.memlet.name()).second; });
  return operands;
}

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
      if (!stage(result, column_tiles_, {i_, j_}, Role::Result)) {
        return false;
      }
    }
    for (const Operand& operand : by_container(nest_->right)) {
      pack(operand, blocks_.back(), Role::Right);
    }
    for (const Operand& operand : by_container(nest_->left)) {
      if (!blocking_.left_in_place) {
        pack(operand, blocks_[blocks_.size() - 2], Role::Left);
      } else if (blocking_.copies_left_rows && nest_->inner_sums.empty()) {
        stage(operand, row_tiles_, {i_, k_}, Role::LeftRows);
      }
    }
    planner_->attempt({"Vectorize", {j_}});
    planner_->attempt({"Unroll", {i_}});
    planner_->attempt({"Unroll", {k_}, {{"by", blocking_.depth_unroll}}});
    for (const Operand& result : by_container(nest_->results)) {
      planner_->attempt({"FoldFill", {result.memlet.name()}});
    }
    planner_->attempt(call_on("Parallelize", parallel_loops()));
    return true;
  }

private:
  /// The name of the loop over the tiles, or none if the step is refused.
  std::string tile(const std::string& loop, std::int64_t size) {
    if (!planner_->attempt({"MapTiling", {}, {{loop, size}}})) {
      return "";
    }
    return loop_at(loops_around(require_loop(planner_->program(), loop)).back()).index;
  }

  /// The same, unless the loop is known to fit in one tile.
  std::string block(const ir::Loop& loop, std::int64_t size) {
    return known_trips(loop).value_or(INT64_MAX) > size ? tile(loop.index, size) : "";
  }

  bool arrange_loops() {
    const bool in_place = blocking_.left_in_place;
    const std::string rows = block(nest_->row, blocking_.block_rows);
    // A packed operand needs a loop to be staged in, even one that runs once.
    const std::string depth =
        in_place ? block(nest_->depth, blocking_.block_depth) : tile(k_, blocking_.block_depth);
    const std::string columns = tile(j_, blocking_.block_columns);
    row_tiles_ = tile(i_, blocking_.rows);
    column_tiles_ = tile(j_, blocking_.columns);
    blocks_ = present(in_place ? Names{columns, rows, depth} : Names{rows, depth, columns});
    shared_out_ = in_place ? present({columns, rows}) : Names{row_tiles_, column_tiles_};
    const Names order = indices(nest_->batches) + indices(nest_->outer_sums) + blocks_ +
                        Names{row_tiles_, column_tiles_} + sums() + Names{i_, j_};
    return blocks_.size() >= (in_place ? 1 : 2) &&
           planner_->attempt(call_on("MapInterchange", order));
  }

  /// The loops that run while a tile of results stays in registers.
  Names sums() const { return Names{k_} + indices(nest_->inner_sums); }

  /// Threads take whole products where there are enough of them.
  Names parallel_loops() const {
    constexpr std::int64_t enough = 8;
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
    std::optional<Names> copy = stage(operand, at, order, role);
    if (copy && copy->size() > 2 && operand.is_contiguous_in(across)) {
      // Whole rows of the source in turn, rather than a strip of every row.
      std::rotate(copy->begin(), copy->begin() + 1, copy->end() - 1);
      planner_->attempt(call_on("MapInterchange", *copy));
    }
  }

  /// LocalStorage, with fast copies. Gives the loops of the last copy.
  std::optional<Names> stage(const Operand& operand, const std::string& at, const Names& order,
                             Role role) {
    const std::string& container = operand.memlet.name();
    const std::string buffer = ir::fresh_name(planner_->program(), container + "_local");
    Call call{"LocalStorage",
              {container},
              {{"at", at}, {"order", std::vector<Atom>(order.begin(), order.end())}}};
    if (role == Role::Result) {
      call.keywords.emplace_back("storage", "register");
    }
    const Planner before = *planner_;
    if (!planner_->attempt(call)) {
      return std::nullopt;
    }
    // A packed left operand is copied and read a scalar at a time.
    if (role != Role::Left && ir::is_complex(operand.memlet.type())) {
      planner_->attempt({"ComplexLayout", {buffer, role == Role::LeftRows ? "planar" : "blocked"}});
    }
    Names copy;
    Names last_copy;
    for (const std::string& loop : loops_in(at)) {
      if (ir::find_loop(before.program(), loop)) {
        continue;
      }
      copy.push_back(loop);
      if (loops_in(loop).empty()) {
        planner_->attempt({role == Role::Left ? "Unroll" : "Vectorize", {loop}});
        last_copy = std::exchange(copy, {});
      }
    }
    return last_copy;
  }

  Names loops_in(const std::string& outer) const {
    Names names;
    const ir::Cursor cursor = require_loop(planner_->program(), outer);
    std::ranges::transform(loops_within(loop_at(cursor).body), std::back_inserter(names),
                           &ir::Loop::index);
    return names;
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

void schedule_contraction(Planner& planner, const std::string& innermost,
                          const ir::Machine& machine) {
  const std::optional<Contraction> found = find_contraction(leaf_at(planner.program(), innermost));
  if (!found) {
    return;
  }
  // Whatever is done to one operand alone, such as scaling it, should be done once.
  Planner trial = planner;
  trial.attempt({"Precompute", {found->column.index}});
  trial.attempt({"Precompute", {found->row.index}});
  const std::optional<Contraction> lean = find_contraction(leaf_at(trial.program(), innermost));
  if (lean && !lean->left.empty() && !lean->right.empty() &&
      Scheduler(trial, *lean, choose_blocking(*lean, machine)).schedule()) {
    planner = std::move(trial);
  }
}

} // namespace weir::transforms
