#include "transforms/auto/fusion/hand_made.hpp"

#include "ir/analysis/access.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

bool is_placed(const ir::Container& container) {
  return container.storage != ir::Storage::Automatic || container.layout != ir::Layout{};
}

/// Whether an inner loop starts at this one's index and takes a bounded number of steps.
bool counts_tiles(const ir::Loop& outer) {
  return outer.step > 1 && ir::any_node(outer.body, [&](const ir::Node& node) {
           const auto* inner = node.as<ir::Loop>();
           return inner != nullptr && ir::mentions(inner->begin, outer.index) &&
                  ir::most_trips(*inner);
         });
}

bool is_hand_made(const ir::Node& node) {
  const auto* loop = node.as<ir::Loop>();
  return loop != nullptr && (loop->schedule != ir::LoopSchedule{} || counts_tiles(*loop) ||
                             std::ranges::any_of(loop->body.locals, is_placed));
}

} // namespace

HandMade::HandMade(const ir::Program& program) {
  if (!program.scheduled) {
    return;
  }
  for (const ir::Container& local : all_locals(program)) {
    if (is_placed(local)) {
      pinned_.insert(local.name);
    }
  }
  for (const ir::Node& node : program.body.nodes) {
    const ir::Block nest{{node}};
    if (!ir::any_node(nest, is_hand_made)) {
      continue;
    }
    std::ranges::move(ir::declared_names(nest), std::inserter(pinned_, pinned_.end()));
    for (const ir::Access& access : ir::accesses(ir::Context(program), nest.nodes)) {
      (access.kind == ir::Access::Kind::Read ? pinned_ : outputs_).insert(access.container());
    }
  }
}

void HandMade::add_scheduled_maps(const ir::Program& program) {
  ir::for_each(program.body, [&](const ir::Node& node) {
    const auto* loop = node.as<ir::Loop>();
    if (loop != nullptr && loop->is_map && !pinned_.contains(loop->index) &&
        ir::any_node({{node}}, is_hand_made)) {
      std::ranges::move(ir::declared_names({{node}}), std::inserter(pinned_, pinned_.end()));
    }
  });
}

} // namespace weir::transforms
