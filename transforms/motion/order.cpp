#include "transforms/motion/order.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/motion/faults.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

/// When the first access's iteration of a loop may come before the second's.
ir::Expr earlier_iteration(const ir::Loop& loop) {
  const ir::Expr first = ir::symbol(loop.index);
  const ir::Expr second = ir::primed(loop.index);
  return loop.is_map ? ir::ne(first, second) : ir::lt(first, second);
}

/// Other iterations of a map may change such an element at any time.
ir::Dependence changed_atomically(const ir::Cursor& from, std::span<const ir::Access> reads) {
  ir::Dependence found;
  const auto note = [&](const ir::Node& node) {
    const auto* atomic = node.as<ir::Atomic>();
    if (atomic != nullptr &&
        std::ranges::count(reads, atomic->place.name(), &ir::Access::container) != 0) {
      found = {ir::Dependence::Answer::Unknown,
               fmt::format("another iteration may change {} atomically", atomic->place.name())};
    }
  };
  const ir::Loop* outermost_map = nullptr;
  for (auto outer = from.parent(); outer; outer = outer->parent()) {
    const auto* loop = outer->node().as<ir::Loop>();
    outermost_map = loop != nullptr && loop->is_map ? loop : outermost_map;
  }
  if (outermost_map != nullptr) {
    ir::for_each(outermost_map->body, note);
  }
  return found;
}

} // namespace

void require_none(const ir::Dependence& dependence, std::string_view reason) {
  if (dependence.possible()) {
    refuse("{}: {}", reason, dependence.description);
  }
}

ir::Dependence conflict(const ir::Context& context, std::span<const ir::Node> first,
                        std::span<const ir::Node> second, std::string_view ignored) {
  if (first.empty() || second.empty()) {
    return {};
  }
  if (may_leave(first) || may_leave(second)) {
    return {ir::Dependence::Answer::Unknown, "a break, continue or return may come first"};
  }
  std::vector<ir::Access> later = ir::accesses(context, second);
  std::erase_if(later, [&](const ir::Access& access) { return access.container() == ignored; });
  return ir::dependence(context, ir::accesses(context, first), later);
}

Parting make_way(const Run& run, std::string_view ignored) {
  const ir::Context context = run.first.context();
  const std::span<const ir::Node> nodes = run.nodes();
  Parting parting;
  for (std::size_t index = nodes.size() - 2; index > 0; --index) {
    const std::span<const ir::Node> node = nodes.subspan(index, 1);
    const bool is_needed = conflict(context, node, nodes.last(1), ignored).possible() ||
                           conflict(context, node, parting.ahead).possible();
    if (is_needed) {
      require_none(conflict(context, nodes.first(1), node),
                   fmt::format("the statement on line {} must stay between the two",
                               nodes[index].location().line));
    }
    (is_needed ? parting.ahead : parting.behind).push_back(nodes[index]);
  }
  std::ranges::reverse(parting.ahead);
  std::ranges::reverse(parting.behind);
  return parting;
}

std::vector<ir::Access> all_writes(const Run& run) {
  return without_kind(run.accesses(), ir::Access::Kind::Read);
}

ir::Dependence written_before(const ir::Cursor& from, const ir::Cursor& place,
                              std::span<const ir::Access> reads, const WriteFinder& find_writes) {
  for (std::size_t depth = from.depth(); depth <= place.depth() && !reads.empty(); ++depth) {
    const ir::Cursor holder = ancestor(place, depth);
    const ir::Context context = holder.context();
    const std::size_t begin = depth == from.depth() ? from.index() : 0;
    const bool repeats = ir::repeats_on_data(holder.node());
    const Run earlier{holder.sibling(begin), holder.index() - begin + (repeats ? 1 : 0)};
    ir::Dependence found = ir::dependence(context, find_writes(earlier), reads);
    if (const auto* loop = holder.node().as<ir::Loop>(); loop != nullptr && !found.possible()) {
      found = ir::dependence(context, find_writes({holder}), reads, earlier_iteration(*loop));
    }
    if (found.possible()) {
      return found;
    }
  }
  return changed_atomically(from, reads);
}

} // namespace weir::transforms
