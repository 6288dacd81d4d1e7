#include "transforms/loops/exposed.hpp"

#include "ir/analysis/footprint.hpp"
#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

using Accesses = std::vector<ir::Access>;

bool is_store(const ir::Access& access) {
  return access.kind == ir::Access::Kind::Store;
}

Accesses exposed(const ir::Context& context, const ir::Block& block, std::string_view container);

Accesses exposed(const ir::Context& context, const ir::Node& node, Accesses all,
                 std::string_view container) {
  const auto uses_it = [&](const ir::Expr& expr) { return ir::mentions(expr, container); };
  if (std::ranges::any_of(ir::expressions(node), uses_it)) {
    std::erase_if(all, is_store);
    return all;
  }
  Accesses found;
  const std::vector<const ir::Block*> blocks = ir::blocks(node);
  for (std::size_t which = 0; which < blocks.size(); ++which) {
    std::ranges::move(exposed(context.inside(node, which), *blocks[which], container),
                      std::back_inserter(found));
  }
  return found;
}

/// The reads and updates that the stores before them, in the same run of the block, do not cover.
Accesses exposed(const ir::Context& context, const ir::Block& block, std::string_view container) {
  Accesses stores;
  Accesses found;
  for (const ir::Node& node : block.nodes) {
    const Accesses all = ir::accesses(context, std::span(&node, 1), container);
    if (all.empty()) {
      continue;
    }
    for (ir::Access& access : exposed(context, node, all, container)) {
      if (stores.empty() || !ir::covers(context, stores, std::span(&access, 1))) {
        found.push_back(std::move(access));
      }
    }
    std::ranges::copy_if(all, std::back_inserter(stores), is_store);
  }
  return found;
}

} // namespace

bool reads_first(const ir::Context& context, const ir::Block& block, std::string_view container) {
  return !exposed(context, block, container).empty();
}

} // namespace weir::transforms
