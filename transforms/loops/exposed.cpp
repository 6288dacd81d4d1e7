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

/// For one node, whose accesses are given.
Accesses exposed_in(const ir::Context& context, const ir::Node& node, const Accesses& all,
                    std::string_view container) {
  Accesses found;
  std::ranges::copy_if(all, std::back_inserter(found), [&](const ir::Access& access) {
    return !is_store(access) && &access.node.kind() == &node.kind();
  });
  const std::vector<const ir::Block*> blocks = ir::blocks(node);
  for (std::size_t which = 0; which < blocks.size(); ++which) {
    std::ranges::move(exposed_reads(context.inside(node, which), blocks[which]->nodes, container),
                      std::back_inserter(found));
  }
  return found;
}

} // namespace

Accesses exposed_reads(const ir::Context& context, std::span<const ir::Node> nodes,
                       std::string_view container) {
  Accesses found;
  Accesses stores;
  std::size_t latest = 0; // how many of them the last storing node made; those nearly always do
  std::map<ir::Expr, std::size_t> last_with_memlet; // failing those, this one nearly always does
  // Asking of all stores together takes time in proportion to their number. Where that keeps
  // failing, as at the edges of stencils, the rest count as exposed, which is safe.
  int tries_left = 16;
  const auto is_covered_by_all = [&](std::span<const ir::Access> read) {
    const bool covered = tries_left > 0 && ir::covers(context, stores, read);
    tries_left -= covered || tries_left == 0 ? 0 : 1;
    return covered;
  };
  const auto is_covered = [&](std::span<const ir::Access> read) {
    const auto alike = last_with_memlet.find(read.front().memlet);
    return (latest > 0 && ir::covers(context, std::span(stores).last(latest), read)) ||
           (alike != last_with_memlet.end() && alike->second < stores.size() - latest &&
            ir::covers(context, std::span(stores).subspan(alike->second, 1), read)) ||
           (stores.size() > latest && is_covered_by_all(read));
  };
  for (const ir::Node& node : nodes) {
    if (!ir::mentions(node, container)) {
      continue;
    }
    const Accesses all = ir::accesses(context, std::span(&node, 1), container);
    for (ir::Access& access : exposed_in(context, node, all, container)) {
      if (!is_covered(std::span(&access, 1))) {
        found.push_back(std::move(access));
      }
    }
    const std::size_t before = stores.size();
    std::ranges::copy_if(all, std::back_inserter(stores), is_store);
    for (std::size_t i = before; i < stores.size(); ++i) {
      last_with_memlet.insert_or_assign(stores[i].memlet, i);
    }
    latest = stores.size() > before ? stores.size() - before : latest;
  }
  return found;
}

bool reads_first(const ir::Context& context, const ir::Block& block, std::string_view container) {
  return !exposed_reads(context, block.nodes, container).empty();
}

} // namespace weir::transforms
