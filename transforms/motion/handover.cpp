#include "transforms/motion/handover.hpp"

#include "ir/analysis/footprint.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/motion/faults.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

bool is_alone(const ir::Cursor& place, std::size_t depth) {
  return place.depth() == depth ||
         (place.block().nodes.size() == 1 && place.block().locals.empty() &&
          is_alone(place.parent().value(), depth) &&
          std::ranges::count_if(ir::blocks(place.parent().value().node()),
                                [](const ir::Block* block) { return !block->nodes.empty(); }) == 1);
}

} // namespace

Handover require_handover(const Lifetime& lifetime, const ir::Cursor& place) {
  const std::string& name = lifetime.name();
  const ir::Cursor nest = lifetime.run.holder(place);
  const ir::Write* write = ir::sole_write(place.node());
  if (write == nullptr || !is_alone(place, nest.depth())) {
    refuse("the statement that reads {} is not alone in its nest; MapFission can part them", name);
  }
  for (const ir::Cursor& use : lifetime.uses) {
    if (ir::writes(use.node(), name) && lifetime.run.holder(use).index() >= nest.index()) {
      refuse("{} is written again on line {}", name, use.node().location().line);
    }
  }
  if (may_leave(lifetime.run.nodes())) {
    refuse("a break, continue or return may come while {} is in use", name);
  }
  if (!ir::has_pure_indices(write->target)) {
    refuse("the place in {} depends on data", write->target.name());
  }
  const std::vector<ir::Expr> sources = memlets_of(write->value, name);
  const std::optional<Inverse> inverse =
      sources.size() == 1 ? Inverse::of(sources[0], place, nest.depth()) : std::nullopt;
  if (!inverse ||
      !ir::covers(nest.context(), Run{nest}.accesses(name), lifetime.run.accesses(name))) {
    refuse("the elements of {} do not each go to {} exactly once", name, write->target.name());
  }
  Handover handover{place, nest, *write, sources[0], *inverse};
  for (const ir::Access& access : lifetime.run.accesses(name)) {
    if (may_fault(access.memlet) &&
        !keeps_checks(access.memlet, handover.destination_of(access.memlet))) {
      refuse("the check on an index of {} would be lost", name);
    }
  }
  return handover;
}

void require_distinct_targets(const Handover& handover) {
  if (!Inverse::of(handover.write.target, handover.place, handover.nest.depth())) {
    refuse("several elements of {} may go to one of {}", handover.source.name(),
           handover.destination());
  }
}

std::vector<ir::Expr> memlets_of(const ir::Expr& expr, std::string_view container) {
  std::vector<ir::Expr> found;
  ir::for_each(expr, [&](const ir::Expr& part) {
    if (part.op() == ir::Op::Memlet && part.name() == container &&
        std::ranges::find(found, part) == found.end()) {
      found.push_back(part);
    }
  });
  return found;
}

ir::Block with_write(const ir::Node& nest, const ir::Write& write) {
  return ir::rewrite_nodes({{nest}}, [&](const ir::Node& node) -> std::vector<ir::Node> {
    if (const auto* library = node.as<ir::Library>()) {
      return library->definition.nodes;
    }
    if (node.as<ir::Tasklet>() != nullptr) {
      return {ir::Node(ir::Tasklet{{write}}, node.location())};
    }
    return {node};
  });
}

} // namespace weir::transforms
