#include "ir/analysis/races.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/analysis/facts.hpp"
#include "ir/analysis/witness.hpp"
#include "ir/traverse.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::ir {
namespace {

/// Whether the expression reads an element that may differ from one iteration to the next.
bool reads_varying_data(const Expr& expr, const std::set<std::string>& varying) {
  bool found = false;
  for_each(expr, [&](const Expr& read) {
    if (read.op() == Op::Memlet) {
      for_each(read, [&](const Expr& part) { found = found || varying.contains(part.name()); });
    }
  });
  return found;
}

/// Whether the iteration's data chooses the element, as in `h[b[i]]`.
bool scatters(const Context& outside, const Access& access, const std::set<std::string>& varying) {
  std::vector<std::string> chosen;
  const auto is_chosen = [&](const Expr& expr) {
    return reads_varying_data(expr, varying) || mentions_any(expr, chosen);
  };
  for (const Fact& fact : facts_beyond(outside, access.context)) {
    if (!fact.symbol.empty() && !fact.is_loop && is_chosen(fact.condition)) {
      chosen.push_back(fact.symbol);
    }
  }
  return std::ranges::any_of(access.memlet.operands(), is_chosen);
}

/// Unlike a scattered store, a scattered update is expected to meet others, so it promises nothing.
void refuse_mixed_scatters(const Context& context, const Loop& map, std::span<const Access> all) {
  std::set<std::string> varying = written_containers(map.body);
  varying.insert(map.index);
  std::ranges::move(declared_names(map.body), std::inserter(varying, varying.end()));
  for (const Access& update : all) {
    if (update.kind != Access::Kind::Update || !scatters(context, update, varying)) {
      continue;
    }
    std::vector<Access> rivals;
    std::ranges::copy_if(all, std::back_inserter(rivals), [&](const Access& other) {
      return other.container() == update.container() &&
             !switched_separately(context, update, other);
    });
    const Dependence found = dependence(context, std::span(&update, 1), rivals,
                                        ne(symbol(map.index), primed(map.index)));
    if (found.possible()) {
      throw InputError(found.location,
                       fmt::format("race in the map over {}: {}; a place that iterations update "
                                   "together takes one operator and has no other use in the map",
                                   map.index, found.description));
    }
  }
}

/// Adds the places of the races that can be neither proved nor ruled out.
void refuse_races(const Context& context, const Block& block, std::vector<Location>& possible) {
  Context here = context;
  for (const Node& node : block.nodes) {
    if (const auto* loop = node.as<Loop>(); loop != nullptr && loop->is_map) {
      std::vector<Access> all = accesses(here, std::span(&node, 1));
      // An Atomic says that its iterations are meant to meet.
      std::erase_if(all,
                    [](const Access& access) { return access.kind == Access::Kind::Exchange; });
      const Dependence found = carried_dependence(here, node, all);
      if (found.answer == Dependence::Answer::Yes) {
        throw InputError(found.location,
                         fmt::format("race in the map over {}: {}; write a `range` loop, or an "
                                     "update such as `+=` if the iterations are to be combined",
                                     loop->index, found.description));
      }
      if (found.possible()) {
        refuse_mixed_scatters(here, *loop, all);
        possible.push_back(node.location());
      }
    }
    std::size_t which = 0;
    for (const Block* inner : blocks(node)) {
      refuse_races(here.inside(node, which++), *inner, possible);
    }
    here = context_after(here, node);
  }
}

} // namespace

std::vector<Location> refuse_races(const Program& program) {
  std::vector<Location> possible;
  refuse_races(Context::of_setup(program), program.setup, possible);
  refuse_races(Context(program), program.body, possible);
  return possible;
}

} // namespace weir::ir
