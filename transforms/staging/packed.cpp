// A buffer that holds elements in the order in which some loops reach them.
#include "ir/analysis/prove.hpp"
#include "ir/limits.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/staging/staging.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

using ir::Expr;

/// The names that vary within the site, other than the indices of the listed loops.
std::vector<std::string> unlisted_names(const Site& site, const std::vector<ir::Loop>& listed) {
  std::vector<std::string> names = ir::declared_names(site.nodes);
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::count(listed, name, &ir::Loop::index) != 0;
  });
  return names;
}

void require_repeatable(const Site& site, const std::vector<ir::Loop>& listed) {
  if (listed.size() >= ir::limits::rank) {
    refuse("{} would reach the limit of {} dimensions", site.buffer, ir::limits::rank);
  }
  for (const std::string& name : unlisted_names(site, listed)) {
    for (const ir::Loop& loop : listed) {
      if (depends_on(loop, name)) {
        refuse("the bounds of {} depend on {}, which `order` does not list", loop.index, name);
      }
    }
  }
}

/// Of the accesses that vary with the listed loops alone, those that vary with the most of them.
std::vector<ir::Access> packable(const Site& site, const std::vector<ir::Loop>& listed,
                                 const ir::Cursor& innermost) {
  const std::vector<std::string> unlisted = unlisted_names(site, listed);
  const auto loops_in = [&](const ir::Access& access) {
    return std::ranges::count_if(
        listed, [&](const ir::Loop& loop) { return ir::mentions(access.memlet, loop.index); });
  };
  std::vector<ir::Access> found =
      ir::accesses(innermost.context(), std::span(&innermost.node(), 1), site.original.name);
  std::erase_if(found, [&](const ir::Access& access) {
    return !ir::has_pure_indices(access.memlet) || ir::mentions_any(access.memlet, unlisted);
  });
  if (found.empty()) {
    refuse("no access to {} inside {} varies with just the loops that `order` lists",
           site.original.name, loop_at(innermost).index);
  }
  const auto most = loops_in(*std::ranges::max_element(found, {}, loops_in));
  std::erase_if(found, [&](const ir::Access& access) { return loops_in(access) != most; });
  return found;
}

/// The different memlets, in the order of their constant offsets.
std::vector<Expr> slots_of(const std::vector<ir::Access>& accesses) {
  std::vector<Expr> slots;
  for (const ir::Access& access : accesses) {
    if (std::ranges::count(slots, access.memlet) == 0) {
      slots.push_back(access.memlet);
    }
  }
  std::ranges::sort(slots, {}, [](const Expr& slot) {
    std::vector<std::int64_t> offsets;
    for (const Expr& index : slot.operands()) {
      offsets.push_back(ir::linear(index).offset);
    }
    return std::pair(offsets, slot);
  });
  return slots;
}

/// In the order listed, except that a loop comes after those on which its bounds depend.
std::vector<Axis> nesting_order(std::vector<Axis> waiting) {
  std::vector<Axis> axes;
  while (!waiting.empty()) {
    const auto ready = std::ranges::find_if(waiting, [&](const Axis& axis) {
      return std::ranges::none_of(
          waiting, [&](const Axis& other) { return depends_on(axis.loop, other.loop.index); });
    });
    axes.push_back(*ready);
    waiting.erase(ready);
  }
  return axes;
}

/// The copy also runs where a branch or an empty loop skips the access, whose index may then be out
/// of range.
Expr in_range(const ir::Context& context, const Expr& memlet, const ir::Container& container) {
  Expr guard = ir::boolean(true);
  for (std::size_t dimension = 0; dimension < container.shape.size(); ++dimension) {
    guard = ir::both(guard, ir::in_range(memlet[dimension], container.shape[dimension]));
  }
  return ir::simplify(context, guard);
}

/// Sets the shape and the transfer of everything.
void lay_out(const Site& site, const std::vector<ir::Loop>& listed, Staging& staging) {
  const std::vector<Expr> slots = slots_of(staging.replaced);
  const bool has_slots = slots.size() > 1;
  std::vector<Axis> axes;
  axes.reserve(listed.size());
  for (const ir::Loop& loop : listed) {
    axes.push_back({loop, axes.size() + (has_slots && &loop == &listed.back() ? 1 : 0)});
  }
  const std::int64_t count = std::ssize(slots);
  std::vector<Extent> extents(axes.back().dimension + 1, {count, count});
  std::vector<Expr> indices(extents.size());
  ir::Context context = site.context;
  std::vector<ir::Loop> outer;
  staging.all.axes = nesting_order(std::move(axes));
  for (const auto& [loop, dimension] : staging.all.axes) {
    const Expr trips = ir::trip_count(loop);
    extents[dimension] = {greatest(trips, outer), most_of(context, trips)};
    indices[dimension] =
        ir::simplify(ir::floor_div(ir::symbol(loop.index) - loop.begin, loop.step));
    context = context.with(ir::fact_of(loop));
    outer.push_back(loop);
  }
  staging.shape = padded_shape(site.context, extents);
  for (const Expr& slot : slots) {
    if (has_slots) {
      indices[listed.size() - 1] = std::ssize(staging.all.elements);
    }
    staging.all.elements.push_back({slot,
                                    ir::memlet(site.buffer, slot.type(), indices, slot.location()),
                                    in_range(context, slot, site.original)});
  }
}

ir::Block redirected(const Site& site, const std::string& innermost,
                     const std::vector<Element>& elements) {
  const auto to_buffer = [&](const Expr& memlet) {
    const auto found = std::ranges::find(elements, memlet, &Element::original);
    return found == elements.end() ? memlet : found->buffered;
  };
  return ir::rewrite_nodes(site.nodes, [&](const ir::Node& node) {
    return ir::declared_name(node) == innermost
               ? ir::rewrite_memlets({.nodes = {node}}, site.original.name, to_buffer).nodes
               : std::vector{node};
  });
}

} // namespace

Staging stage_packed(const Site& site, const std::vector<ir::Cursor>& order) {
  std::vector<ir::Loop> listed;
  std::ranges::transform(order, std::back_inserter(listed), loop_at);
  require_repeatable(site, listed);
  const ir::Cursor& innermost = *std::ranges::max_element(order, {}, &ir::Cursor::depth);

  Staging staging{.replaced = packable(site, listed, innermost), .distinct = false};
  lay_out(site, listed, staging);
  staging.nodes = redirected(site, loop_at(innermost).index, staging.all.elements);
  const std::vector<ir::Access> writes = writes_among(staging.replaced);
  staging.written = staging.all;
  std::erase_if(staging.written.elements, [&](const Element& element) {
    return std::ranges::count(writes, element.original, &ir::Access::memlet) == 0;
  });
  return staging;
}

} // namespace weir::transforms
