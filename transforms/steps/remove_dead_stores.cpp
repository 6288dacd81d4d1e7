#include "transforms/steps/remove_dead_stores.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/analysis/footprint.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/exposed.hpp"
#include "transforms/motion/faults.hpp"
#include "transforms/motion/lifetime.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

using Kind = ir::Access::Kind;

/// How many later users of the container are searched, which keeps the step's time linear.
constexpr int furthest_user = 8;

enum class Fate : std::uint8_t { Read, Overwritten, Open };

bool any_overlap(const ir::Context& context, const ir::Access& write,
                 const std::vector<ir::Access>& reads) {
  return std::ranges::any_of(
      reads, [&](const ir::Access& read) { return ir::overlap(context, write, read).possible(); });
}

bool is_in_region(const ir::Cursor& cursor) {
  const std::optional<ir::Cursor> parent = cursor.parent();
  return parent && (parent->node().as<ir::Region>() != nullptr || is_in_region(*parent));
}

/// What the rest of the block does with a write made in `holder`. In doubt, it is read.
Fate fate_after(const ir::Cursor& holder, const ir::Access& write) {
  const ir::Context context = holder.context();
  const bool can_leave = is_in_region(holder);
  const std::span<const ir::Node> rest = std::span(holder.block().nodes).subspan(holder.index());
  std::vector<ir::Access> stores;
  int users = 0;
  for (std::size_t index = 0; index < rest.size(); ++index) {
    const std::span<const ir::Node> node = rest.subspan(index, 1);
    if (can_leave && may_leave(node)) {
      return Fate::Read;
    }
    if (index == 0 || !ir::mentions(node[0], write.container())) {
      continue;
    }
    if (++users > furthest_user ||
        any_overlap(context, write, exposed_reads(context, node, write.container()))) {
      return Fate::Read;
    }
    std::ranges::move(of_kind(ir::accesses(context, node, write.container()), Kind::Store),
                      std::back_inserter(stores));
    if (!stores.empty() && ir::covers(context, stores, {&write, 1})) {
      return Fate::Overwritten;
    }
  }
  return Fate::Open;
}

/// `scope_depth` is that of the block where the container's life ends, or 0 if it outlives the
/// call.
bool is_dead(const ir::Cursor& holder, const ir::Access& write, std::size_t scope_depth) {
  if (const Fate fate = fate_after(holder, write); fate != Fate::Open) {
    return fate == Fate::Overwritten;
  }
  const std::optional<ir::Cursor> parent = holder.parent();
  if (holder.depth() == scope_depth || !parent) {
    return holder.depth() == scope_depth;
  }
  const ir::Node& outer = parent->node();
  if (outer.as<ir::Loop>() != nullptr || ir::repeats_on_data(outer)) {
    const ir::Context context = parent->context();
    if (any_overlap(context, write, exposed_reads(context, {&outer, 1}, write.container()))) {
      return false;
    }
  }
  return is_dead(*parent, write, scope_depth);
}

ir::Program run(const ir::Program& program, const Call& call) {
  const std::string name =
      require_container(program, Arguments(call, {"container"}).name("container")).name;
  const std::optional<ir::Cursor> scope = ir::find_scope(program, name);
  const std::vector<ir::Cursor> uses = ir::find_uses(program, name);
  if (uses.empty()) {
    if (!scope) {
      refuse("nothing writes {}", name);
    }
    return splice({*scope, 0}, {}, name);
  }
  const bool is_unread = scope && std::ranges::none_of(uses, [&](const ir::Cursor& use) {
                           return ir::reads(use.node(), name);
                         });
  bool changed = false;
  const auto rule = [&](const ir::Cursor& use, const ir::Node& node) {
    const std::vector<ir::Access> own = without_kind(own_accesses(use, name), Kind::Read);
    const bool goes = !own.empty() && std::ranges::all_of(own, [&](const ir::Access& write) {
      return !may_fault(*write.write) &&
             (is_unread || is_dead(use, write, scope ? scope->depth() : 0));
    });
    changed = changed || goes;
    return std::vector{goes ? without_writes(node, name) : node};
  };
  const std::size_t depth = scope ? scope->depth() : 1;
  const Run all = Run::between(ancestor(uses.front(), depth), ancestor(uses.back(), depth));
  ir::Block block{rewrite_uses(all, name, rule)};
  if (!changed) {
    refuse("every write to {} may be read, or checks an index", name);
  }
  const bool is_gone = scope && !ir::mentions(block, name);
  return splice(all, std::move(block), is_gone ? name : "");
}

Schedule candidates(const ir::Program& program) {
  Schedule calls;
  std::set<std::string> names = ir::written_containers(program.body);
  std::ranges::transform(all_locals(program), std::inserter(names, names.end()),
                         &ir::Container::name);
  for (const std::string& name : names) {
    calls.push_back({"RemoveDeadStores", {name}});
  }
  return calls;
}

} // namespace

const Step remove_dead_stores{
    "RemoveDeadStores",
    "RemoveDeadStores(CONTAINER)",
    "Drops the writes to a container that nothing reads, and a temporary that is left unused.",
    run,
    candidates,
    /*may_remove_dfts=*/true};

} // namespace weir::transforms
