#include "transforms/steps/remove_copy.hpp"

#include "ir/analysis/footprint.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/motion/handover.hpp"
#include "transforms/motion/order.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

using Kind = ir::Access::Kind;

/// Whether the last use stores a function of the temporary that could be applied in place.
bool ends_in_a_function(const Lifetime& lifetime) {
  const ir::Write* write = ir::sole_write(lifetime.uses.back().node());
  return write != nullptr && !write->wcr && write->target.type() == lifetime.container.type &&
         write->target.name() != lifetime.name() && ir::mentions(write->value, lifetime.name()) &&
         !ir::mentions(write->value, write->target.name());
}

ir::Cursor require_copy(const Lifetime& lifetime) {
  const auto copy = std::ranges::find_if(lifetime.uses, [&](const ir::Cursor& use) {
    const ir::Write* write = ir::sole_write(use.node());
    return write != nullptr && !write->wcr && write->value.op() == ir::Op::Memlet &&
           write->value.name() == lifetime.name() && write->target.name() != lifetime.name();
  });
  if (copy == lifetime.uses.end() && !ends_in_a_function(lifetime)) {
    refuse("{} is not copied, unchanged and unconverted, to another container", lifetime.name());
  }
  return copy == lifetime.uses.end() ? lifetime.uses.back() : *copy;
}

/// A copy such as `Y[:n] = T` takes all of the temporary only if the check of their shapes holds.
/// Gives the program with such checks first, and the temporary's work in a branch that knows them.
std::optional<ir::Program> with_checks_first(const Lifetime& lifetime) {
  const ir::Cursor nest = lifetime.run.holder(require_copy(lifetime));
  ir::Block checks;
  ir::If rest{ir::boolean(true)};
  for (const ir::Node& node : lifetime.run.nodes()) {
    const auto* check = node.as<ir::Check>();
    if (check != nullptr && std::ranges::all_of(ir::expressions(node), &ir::Expr::is_pure)) {
      checks.nodes.push_back(node);
      rest.condition = ir::both(rest.condition, check->condition);
    } else {
      rest.then.nodes.push_back(node);
    }
  }
  if (checks.nodes.empty() || !lifetime.is_declared_there ||
      ir::covers(nest.context(), Run{nest}.accesses(lifetime.name()),
                 lifetime.run.accesses(lifetime.name()))) {
    return std::nullopt;
  }
  rest.then.locals.push_back(lifetime.container);
  checks.nodes.emplace_back(std::move(rest), nest.node().location());
  return splice(lifetime.run, std::move(checks), lifetime.name());
}

/// While the temporary lives, its part of the destination must be free: nothing else writes there,
/// and whatever reads the old values does so before the new ones arrive.
void require_free_destination(const Lifetime& lifetime, const Handover& copy) {
  const std::string& destination = copy.destination();
  const std::vector<ir::Access> copied = Run{copy.nest}.accesses(destination);
  const auto relocated_writes = [&](const Run& run) {
    std::vector<ir::Access> found = without_kind(run.accesses(lifetime.name()), Kind::Read);
    for (ir::Access& write : found) {
      write.memlet = copy.destination_of(write.memlet);
    }
    return found;
  };
  for (const ir::Cursor& use : lifetime.run.uses(destination)) {
    if (same_node(use, copy.place)) {
      continue;
    }
    const std::vector<ir::Access> own = own_accesses(use, destination);
    require_none(ir::dependence(copy.nest.context(), without_kind(own, Kind::Read), copied),
                 fmt::format("{} is written while {} is in use", destination, lifetime.name()));
    if (lifetime.run.holder(use).index() < copy.nest.index()) {
      require_none(
          written_before(lifetime.run.first, use, of_kind(own, Kind::Read), relocated_writes),
          fmt::format("the old values of {} are still needed", destination));
    }
  }
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Lifetime lifetime = lifetime_of(program, Arguments(call, {"temporary"}).name("temporary"));
  if (const std::optional<ir::Program> checked = with_checks_first(lifetime)) {
    return run(*checked, call);
  }
  const Handover copy = require_handover(lifetime, require_copy(lifetime));
  require_distinct_targets(copy);
  require_free_destination(lifetime, copy);
  ir::Block block{{lifetime.run.nodes().begin(), lifetime.run.nodes().end()}};
  if (copy.write.value == copy.source) {
    block.nodes.erase(block.nodes.begin() +
                      static_cast<std::ptrdiff_t>(copy.nest.index() - lifetime.run.first.index()));
  }
  block = ir::rewrite_memlets(block, lifetime.name(),
                              [&](const ir::Expr& memlet) { return copy.destination_of(memlet); });
  return splice(lifetime.run, std::move(block), lifetime.name());
}

Schedule candidates(const ir::Program& program) {
  return for_each_temporary(program, "RemoveCopy");
}

} // namespace

const Step remove_copy{"RemoveCopy", "RemoveCopy(TEMPORARY)",
                       "Computes a temporary directly in the container that it is copied to.", run,
                       candidates};

} // namespace weir::transforms
