#include "transforms/steps/fold_accumulator.hpp"

#include "ir/analysis/footprint.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/exposed.hpp"
#include "transforms/loops/update.hpp"
#include "transforms/motion/faults.hpp"
#include "transforms/motion/handover.hpp"
#include "transforms/motion/order.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

using Kind = ir::Access::Kind;

/// The program with `s = s + v` and the like spelled as updates.
ir::Program with_updates(const Lifetime& lifetime) {
  const auto rule = [&](const ir::Cursor&, const ir::Node& node) -> std::vector<ir::Node> {
    const ir::Write* write = ir::sole_write(node);
    if (write != nullptr && !write->wcr && write->target.name() == lifetime.name()) {
      if (const std::optional<ir::Write> update = as_update(*write)) {
        return {ir::Node(ir::Tasklet{{*update}}, node.location())};
      }
    }
    return {node};
  };
  return splice(lifetime.run, {rewrite_uses(lifetime.run, lifetime.name(), rule)});
}

/// The one way in which the elements are updated, after each has been given a start value once.
ir::Wcr require_accumulation(const Lifetime& lifetime) {
  const std::string& name = lifetime.name();
  const std::vector<ir::Access> accesses = lifetime.run.accesses(name);
  const std::vector<ir::Access> updates = of_kind(accesses, Kind::Update);
  if (updates.empty() || std::ranges::any_of(updates, [&](const ir::Access& update) {
        return update.write->wcr != updates[0].write->wcr;
      })) {
    refuse("{} is not accumulated with one operator", name);
  }
  if (of_kind(accesses, Kind::Read).size() != 1 || !ir::reads(lifetime.uses.back().node(), name)) {
    refuse("{} is not read just once, after it is complete", name);
  }
  const ir::Context context = lifetime.run.first.context();
  if (!ir::touches_once(context, of_kind(accesses, Kind::Store)) ||
      !exposed_reads(context, lifetime.run.nodes(), name).empty()) {
    refuse("{} is not given its start value exactly once", name);
  }
  return updates[0].write->wcr.value();
}

/// What the total is combined with, to give the destination's new value.
ir::Expr require_other_operand(const Handover& total, const ir::Wcr& wcr) {
  const ir::Expr& value = total.write.value;
  if (total.write.wcr == wcr && value == total.source) {
    return total.write.target;
  }
  if (total.write.wcr || value.op() != wcr.op() ||
      (value[0] != total.source && value[1] != total.source)) {
    refuse("{} does not go, as it is, into {} by the operator that accumulates it",
           total.source.name(), total.destination());
  }
  require_distinct_targets(total);
  const ir::Expr& other = value[value[0] == total.source ? 1 : 0];
  for (const ir::Expr& old : memlets_of(other, total.destination())) {
    if (old != total.write.target) {
      refuse("{} depends on its other elements", total.destination());
    }
  }
  return other;
}

ir::Node redirected(const ir::Node& node, const Handover& total, const ir::Wcr& wcr) {
  ir::Tasklet tasklet;
  for (const ir::Write& write : node.as<ir::Tasklet>()->writes) {
    if (write.target.name() != total.source.name()) {
      tasklet.writes.push_back(write);
    } else if (write.value != wcr.identity() || may_fault(write)) {
      tasklet.writes.push_back({total.destination_of(write.target), write.value, wcr});
    }
  }
  return {std::move(tasklet), node.location()};
}

ir::Program run(const ir::Program& original, const Call& call) {
  const std::string name = Arguments(call, {"temporary"}).name("temporary");
  const ir::Program program = with_updates(lifetime_of(original, name));
  const Lifetime lifetime = lifetime_of(program, name);
  const ir::Wcr wcr = require_accumulation(lifetime);
  const Handover total = require_handover(lifetime, lifetime.uses.back());
  const ir::Expr other = require_other_operand(total, wcr);

  const Run accumulation{lifetime.run.first, lifetime.run.size - 1};
  ir::Block block = with_write(total.nest.node(), {total.write.target, other});
  require_none(conflict(total.nest.context(), accumulation.nodes(), block.nodes),
               fmt::format("{} cannot be started before {} is", total.destination(), name));
  if (other == total.write.target) {
    block.nodes.clear();
  }
  const auto rule = [&](const ir::Cursor&, const ir::Node& node) {
    return std::vector{redirected(node, total, wcr)};
  };
  std::ranges::move(rewrite_uses(accumulation, name, rule), std::back_inserter(block.nodes));
  return splice(lifetime.run, std::move(block), name);
}

Schedule candidates(const ir::Program& program) {
  return for_each_temporary(program, "FoldAccumulator");
}

} // namespace

const Step fold_accumulator{"FoldAccumulator", "FoldAccumulator(TEMPORARY)",
                            "Accumulates a total directly in the container that it is added to.",
                            run, candidates};

} // namespace weir::transforms
