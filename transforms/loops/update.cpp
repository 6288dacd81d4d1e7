#include "transforms/loops/update.hpp"

#include "ir/contribution.hpp"
#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::transforms {

std::optional<ir::Write> as_update(const ir::Write& store) {
  const auto found = store.wcr ? std::nullopt : ir::contribution_to(store.target, store.value);
  if (!found) {
    return std::nullopt;
  }
  return ir::Write{store.target, found->value, ir::Wcr::of(found->op, store.target.type())};
}

ir::Block with_updates(const ir::Block& block, std::string_view container) {
  const auto targets_it = [&](const ir::Write& write) { return write.target.name() == container; };
  return ir::rewrite_nodes(block, [&](const ir::Node& node) {
    // A store does not see the tasklet's earlier writes, and an update would.
    const auto* found = node.as<ir::Tasklet>();
    if (found == nullptr || std::ranges::count_if(found->writes, targets_it) != 1) {
      return std::vector{node};
    }
    ir::Tasklet tasklet = *found;
    ir::Write& write = *std::ranges::find_if(tasklet.writes, targets_it);
    write = as_update(write).value_or(write);
    return std::vector{ir::Node(std::move(tasklet), node.location())};
  });
}

} // namespace weir::transforms
