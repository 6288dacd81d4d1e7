#include "codegen/loop/records.hpp"

#include "codegen/passes/support.hpp"

#include <algorithm>

namespace weir::codegen::loop {

using namespace ir;

namespace {

/// A tasklet that grows by taking in those after it.
class Joined {
public:
  explicit Joined(const Varying& varying) : varying_(&varying) {}

  std::size_t writes() const { return tasklet_.writes.size(); }

  bool can_take(const Tasklet& next) const {
    bool shares = false;
    bool depends = false;
    for (const Write& write : next.writes) {
      shares = shares || is_field_of(stored_, write.target);
      for_each_read(write.value, [&](const Expr& read) {
        shares = shares || is_field_of(loaded_, read);
        depends = depends || may_be_written(read);
      });
    }
    return shares && !depends;
  }

  void take(const Node& node) {
    where_ = tasklet_.writes.empty() ? node.location() : where_;
    for (const Write& write : node.as<Tasklet>()->writes) {
      tasklet_.writes.push_back(write);
      targets_[write.target.name()].push_back(write.target);
      note(stored_, write.target);
      for_each_read(write.value, [&](const Expr& read) { note(loaded_, read); });
    }
  }

  void finish(Block& out) {
    if (!tasklet_.writes.empty()) {
      out.nodes.emplace_back(std::move(tasklet_), where_);
    }
    *this = Joined(*varying_);
  }

private:
  static void for_each_read(const Expr& value, const std::function<void(const Expr&)>& visit) {
    for_each(value, [&](const Expr& part) {
      if (part.op() == Op::Memlet) {
        visit(part);
      }
    });
  }

  static bool is_field_of(const std::set<Expr>& bases, const Expr& memlet) {
    return !bases.empty() && !memlet.operands().empty() && bases.contains(field_of(memlet).base);
  }

  /// Elements that are adjacent from lane to lane need no company.
  void note(std::set<Expr>& bases, const Expr& memlet) const {
    if (!memlet.operands().empty() && varying_->in(memlet) && varying_->stride(memlet[0]) != 1) {
      bases.insert(field_of(memlet).base);
    }
  }

  bool may_be_written(const Expr& read) const {
    const auto found = targets_.find(read.name());
    return found != targets_.end() && std::ranges::any_of(found->second, [&](const Expr& target) {
             return read.operands().empty() ||
                    simplify(read[0] - target[0]).as_integer().value_or(0) == 0;
           });
  }

  const Varying* varying_;
  Tasklet tasklet_;
  Location where_;
  std::map<std::string, std::vector<Expr>> targets_;
  std::set<Expr> loaded_;
  std::set<Expr> stored_;
};

/// The writes of a tasklet must not change each other's indices.
bool has_fixed_targets(const Tasklet& tasklet) {
  return std::ranges::all_of(tasklet.writes,
                             [](const Write& write) { return has_pure_indices(write.target); });
}

const Loop* as_unrolled(const Node& node) {
  const auto* loop = node.as<Loop>();
  return loop != nullptr && loop->schedule.unroll == LoopSchedule::whole &&
                 loop->body.locals.empty()
             ? loop
             : nullptr;
}

void add_copies(const Loop& unrolled, Block& copies) {
  for (std::int64_t trip = 0; trip < trip_count(unrolled).as_integer().value_or(0); ++trip) {
    for (const Node& node : substitute(unrolled.body, {{unrolled.index, trip}}).nodes) {
      const Loop* inner = as_unrolled(node);
      inner != nullptr ? add_copies(*inner, copies) : copies.nodes.push_back(node);
    }
  }
}

Block joined_up_to(std::size_t most_writes, const Block& block, const Varying& varying, int lanes) {
  Block result{.locals = block.locals};
  Joined joined(varying);
  for (const Node& node : block.nodes) {
    const auto* tasklet = node.as<Tasklet>();
    const bool can_join = tasklet != nullptr && has_fixed_targets(*tasklet);
    if (!can_join || joined.writes() >= most_writes || !joined.can_take(*tasklet)) {
      joined.finish(result);
    }
    if (can_join) {
      joined.take(node);
    } else if (const Loop* unrolled = as_unrolled(node)) {
      // One square is transposed at a time, since a long record would not fit the registers.
      Block copies;
      add_copies(*unrolled, copies);
      append(result, joined_up_to(lanes, copies, varying, lanes));
    } else {
      result.nodes.push_back(map_blocks(node, [&](const Block& inner, std::size_t) {
        return join_records(inner, varying, lanes);
      }));
    }
  }
  joined.finish(result);
  return result;
}

} // namespace

Block join_records(const Block& block, const Varying& varying, int lanes) {
  return joined_up_to(SIZE_MAX, block, varying, lanes);
}

} // namespace weir::codegen::loop
