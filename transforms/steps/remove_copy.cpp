#include "transforms/steps/remove_copy.hpp"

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
  const ir::Write* write = sole_write(lifetime.uses.back().node());
  return write != nullptr && !write->wcr && write->target.type() == lifetime.container.type &&
         write->target.name() != lifetime.name() && ir::mentions(write->value, lifetime.name()) &&
         !ir::mentions(write->value, write->target.name());
}

Handover require_copy(const Lifetime& lifetime) {
  const auto copy = std::ranges::find_if(lifetime.uses, [&](const ir::Cursor& use) {
    const ir::Write* write = sole_write(use.node());
    return write != nullptr && !write->wcr && write->value.op() == ir::Op::Memlet &&
           write->value.name() == lifetime.name() && write->target.name() != lifetime.name();
  });
  if (copy == lifetime.uses.end() && !ends_in_a_function(lifetime)) {
    refuse("{} is not copied, unchanged and unconverted, to another container", lifetime.name());
  }
  Handover handover =
      require_handover(lifetime, copy == lifetime.uses.end() ? lifetime.uses.back() : *copy);
  require_distinct_targets(handover);
  return handover;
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
  const Handover copy = require_copy(lifetime);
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
