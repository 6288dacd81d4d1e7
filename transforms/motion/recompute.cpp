#include "transforms/motion/recompute.hpp"

#include "ir/analysis/footprint.hpp"
#include "ir/limits.hpp"
#include "transforms/arguments.hpp"
#include "transforms/motion/faults.hpp"

#include <algorithm>

namespace weir::transforms {

void require_bounded(const ir::Expr& expr) {
  constexpr std::size_t most_operations = 4096;
  constexpr std::size_t deepest = ir::limits::nesting / 2; // leaves room for the blocks around it
  if (expr.size() > most_operations || expr.depth() > deepest) {
    refuse("an expression would have more than {} operations or {} levels", most_operations,
           deepest);
  }
}

void require_faults_are_read(const Lifetime& lifetime) {
  using Kind = ir::Access::Kind;
  const std::vector<ir::Access> accesses = lifetime.run.accesses(lifetime.name());
  const std::vector<ir::Access> stores = without_kind(accesses, Kind::Read);
  if (std::ranges::none_of(stores,
                           [](const ir::Access& store) { return may_fault(*store.write); })) {
    return;
  }
  const ir::Context context = lifetime.run.first.context();
  const auto is_checked = [](const ir::Access& store) { return may_fault(store.memlet); };
  if (may_leave(lifetime.run.nodes()) || std::ranges::any_of(stores, is_checked) ||
      !ir::touches_once(context, stores) ||
      !ir::covers(context, of_kind(accesses, Kind::Read), stores)) {
    refuse("computing {} checks an index, and the check would be lost where it is not read",
           lifetime.name());
  }
}

ir::Program drop_writes(const Lifetime& lifetime) {
  const auto rule = [&](const ir::Cursor&, const ir::Node& node) {
    return std::vector{without_writes(node, lifetime.name())};
  };
  return splice(lifetime.run, {rewrite_uses(lifetime.run, lifetime.name(), rule)}, lifetime.name());
}

} // namespace weir::transforms
