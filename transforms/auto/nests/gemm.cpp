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

class Scheduler {
public:
  Scheduler(Planner& planner, const Contraction& contraction, const Blocking& blocking)
      : planner_(&planner), nest_(&contraction), blocking_(blocking), i_(contraction.row.index),
        j_(contraction.column.index), k_(contraction.depth.index) {}

  bool schedule() {
    if (!(blocking_.left_is_resident ? arrange_panels() : arrange_blocks())) {
      return false;
    }
    for (const Operand& result : by_container(nest_->results)) {
      if (!stage(result, register_loop_, {i_, j_}, true)) {
        return false;
      }
    }
    for (const Operand& operand : by_container(nest_->right)) {
      pack(operand, right_loop_, blocking_.left_is_resident ? "" : column_tiles_, j_, true);
    }
    if (!left_loop_.empty()) {
      for (const Operand& operand : by_container(nest_->left)) {
        pack(operand, left_loop_, row_tiles_, i_, false);
      }
    }
    planner_->attempt({"Unroll", {i_}});
    planner_->attempt({"Vectorize", {j_}});
    for (const Operand& result : by_container(nest_->results)) {
      planner_->attempt({"FoldFill", {result.memlet.name()}});
    }
    planner_->attempt(call_on("Parallelize", parallel_loops_));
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

  std::string block(const ir::Loop& loop, std::int64_t size) {
    return known_trips(loop).value_or(INT64_MAX) <= size ? "" : tile(loop.index, size);
  }

  bool interchange(const Names& tiles) {
    const Names kernel = indices(nest_->inner_sums) + Names{k_, i_, j_};
    return !row_tiles_.empty() && !column_tiles_.empty() &&
           planner_->attempt(call_on("MapInterchange", indices(nest_->batches) +
                                                           indices(nest_->outer_sums) +
                                                           present(tiles) + kernel));
  }

  /// Whole products go to threads where there are enough of them.
  Names batches_or(Names loops) const {
    constexpr std::int64_t enough = 8;
    std::int64_t count = 1;
    for (const ir::Loop& batch : nest_->batches) {
      count *= std::min(known_trips(batch).value_or(enough), enough);
      count = std::min(count, enough);
    }
    return count >= enough ? indices(nest_->batches) : std::move(loops);
  }

  bool arrange_panels() {
    row_tiles_ = register_loop_ = tile(i_, blocking_.rows);
    column_tiles_ = right_loop_ = tile(j_, blocking_.columns);
    parallel_loops_ = batches_or({column_tiles_});
    return interchange({column_tiles_, row_tiles_});
  }

  bool arrange_blocks() {
    const std::string row_blocks = block(nest_->row, blocking_.block_rows);
    left_loop_ = tile(k_, blocking_.block_depth);
    right_loop_ = tile(j_, blocking_.block_columns);
    row_tiles_ = tile(i_, blocking_.rows);
    column_tiles_ = register_loop_ = tile(j_, blocking_.columns);
    parallel_loops_ = batches_or({row_tiles_, column_tiles_});
    return interchange({row_blocks, left_loop_, right_loop_, row_tiles_, column_tiles_});
  }

  /// Copies an operand into the order in which the register tile reads it. The left one is read a
  /// scalar at a time, so it may keep whichever of its two loops runs along memory innermost.
  void pack(const Operand& operand, const std::string& at, const std::string& tiles,
            const std::string& across, bool is_vector) {
    Names sums = indices(nest_->inner_sums) + Names{k_};
    std::erase_if(sums, [&](const std::string& sum) { return !operand.varies_with(sum); });
    const bool keeps_rows = !is_vector && operand.is_contiguous_in(k_);
    const Names order =
        present({tiles}) + (keeps_rows ? Names{across} + sums : sums + Names{across});
    const std::optional<Names> copy =
        stage(operand, at, order, false, is_vector || keeps_rows, is_vector);
    if (copy && copy->size() >= 3 && !tiles.empty() && operand.is_contiguous_in(across)) {
      Names along_memory = *copy;
      std::rotate(along_memory.begin(), along_memory.begin() + 1, along_memory.end() - 1);
      planner_->attempt(call_on("MapInterchange", along_memory));
    }
  }

  /// LocalStorage, with vectorised copies. Gives the loops of the last copy.
  std::optional<Names> stage(const Operand& operand, const std::string& at, const Names& order,
                             bool in_registers, bool vector_copies = true,
                             bool splits_complex = true) {
    const std::string& container = operand.memlet.name();
    const std::string buffer = ir::fresh_name(planner_->program(), container + "_local");
    const Names before = loops_in(at);
    Call call{"LocalStorage",
              {container},
              {{"at", at}, {"order", std::vector<Atom>(order.begin(), order.end())}}};
    if (in_registers) {
      call.keywords.emplace_back("storage", "register");
    }
    if (!planner_->attempt(call)) {
      return std::nullopt;
    }
    if (splits_complex && ir::is_complex(operand.memlet.type())) {
      planner_->attempt({"ComplexLayout", {buffer, "blocked"}});
    }
    Names copy;
    Names last_copy;
    for (const std::string& loop : loops_in(at)) {
      if (std::ranges::count(before, loop) != 0) {
        continue;
      }
      copy.push_back(loop);
      if (loops_in(loop).empty()) {
        planner_->attempt({vector_copies ? "Vectorize" : "Unroll", {loop}});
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
  std::string row_tiles_;
  std::string column_tiles_;
  /// The loops in which the left operand, the right one and the results are staged.
  std::string left_loop_;
  std::string right_loop_;
  std::string register_loop_;
  Names parallel_loops_;
};

} // namespace

bool schedule_contraction(Planner& planner, const Contraction& contraction,
                          const ir::Machine& machine) {
  Planner trial = planner;
  if (!Scheduler(trial, contraction, choose_blocking(contraction, machine)).schedule()) {
    return false;
  }
  planner = std::move(trial);
  return true;
}

} // namespace weir::transforms
