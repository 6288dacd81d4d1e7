#include "transforms/auto/fusion/stencil_chains.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/auto/nests/moves.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/run.hpp"

#include <algorithm>
#include <ranges>

namespace weir::transforms {
namespace {

/// Neighbouring tiles both compute what lies between them, so a stencil must be narrow beside one.
constexpr std::int64_t widest_stencil = 8;

/// Sizes for the outer loops of a nest that leave a few temporaries' tiles in L2.
std::vector<std::int64_t> tile_sizes(std::size_t loops) {
  if (loops == 1) {
    return {2048};
  }
  return loops == 2 ? std::vector<std::int64_t>{32, 512} : std::vector<std::int64_t>{16, 16};
}

/// By name: how far apart the elements lie that one iteration reads, on the axis where that is
/// most.
using Spans = std::map<std::string, std::int64_t>;

/// For each temporary that the nest only reads, and only near its first loops' indices.
Spans spans_of(const ir::Cursor& nest, std::size_t axes) {
  const std::vector<const ir::Loop*> loops = ir::perfect_nest(loop_at(nest));
  std::map<std::pair<std::string, std::size_t>, std::set<std::int64_t>> offsets;
  std::set<std::string> others;
  for (const ir::Access& access : Run{nest}.accesses()) {
    const bool fits = access.kind == ir::Access::Kind::Read &&
                      std::min(access.memlet.operands().size(), loops.size()) >= axes;
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const std::optional<std::int64_t> offset =
          fits ? ir::simplify(access.memlet[axis] - ir::symbol(loops[axis]->index)).as_integer()
               : std::nullopt;
      if (offset && *offset >= -widest_stencil && *offset <= widest_stencil) {
        offsets[{access.container(), axis}].insert(*offset);
      } else {
        others.insert(access.container());
      }
    }
  }
  Spans spans;
  for (const auto& [place, found] : offsets) {
    if (const std::string& name = place.first;
        !others.contains(name) && ir::find_scope(nest.program(), name)) {
      spans[name] = std::max(spans[name], *found.rbegin() - *found.begin());
    }
  }
  return spans;
}

/// Whether one statement alone, in a perfect nest beside the reader, stores the temporary.
bool is_computed_pointwise(const ir::Cursor& reader, const std::string& name) {
  const std::vector<ir::Access> writes =
      without_kind(Run{reader.sibling(0), reader.index()}.accesses(name), ir::Access::Kind::Read);
  return writes.size() == 1 && writes[0].kind == ir::Access::Kind::Store;
}

/// The same for all the nests in a loop over tiles, less the temporaries that it already holds.
Spans inputs_of(const ir::Cursor& tiles, std::size_t axes) {
  Spans inputs;
  const ir::Context outside = tiles.context();
  for (std::size_t index = 0; index < loop_at(tiles).body.nodes.size(); ++index) {
    const ir::Cursor nest = tiles.child(index);
    for (const auto& [name, span] :
         nest.node().as<ir::Loop>() != nullptr ? spans_of(nest, axes) : Spans{}) {
      if (outside.find(name) != nullptr) {
        inputs[name] = std::max(inputs[name], span);
      }
    }
  }
  return inputs;
}

bool tile_chain(Planner& planner, const std::string& outermost, const HandMade& hand_made) {
  const ir::Program before = planner.program();
  const ir::Cursor nest = require_loop(before, outermost);
  const std::vector<const ir::Loop*> loops = ir::perfect_nest(loop_at(nest));
  const auto is_input = [&](const std::string& name) {
    return !hand_made.has(name) && is_computed_pointwise(nest, name);
  };
  const auto is_stencil_input = [&](const auto& span) {
    return span.second > 0 && is_input(span.first);
  };
  const std::vector<std::int64_t> sizes = tile_sizes(loops.size());
  if (std::ranges::none_of(spans_of(nest, sizes.size()), is_stencil_input) ||
      length(*loops[0]) <= 2 * sizes[0] || !std::ranges::all_of(loops, &ir::Loop::is_map)) {
    return false;
  }
  Call tiling{"MapTiling"};
  for (std::size_t level = 0; level < sizes.size(); ++level) {
    tiling.keywords.emplace_back(loops[level]->index, sizes[level]);
  }
  if (!planner.attempt(tiling)) {
    return false;
  }
  const std::string at =
      loop_at(loops_around(require_loop(planner.program(), outermost)).back()).index;
  // Each stage that moves in may free the one before it, which needs a wider margin still.
  const std::size_t steps_before = planner.result().schedule.size();
  std::int64_t margin = 0;
  for (std::size_t steps = 0; steps != planner.result().schedule.size();) {
    steps = planner.result().schedule.size();
    const std::int64_t earlier = margin;
    for (const auto& [name, span] : inputs_of(require_loop(planner.program(), at), sizes.size())) {
      if (earlier + span <= sizes[0] / 2 && is_input(name) &&
          planner.attempt({"ComputeAt", {name}, {{"at", at}}})) {
        margin = std::max(margin, earlier + span);
      }
    }
  }
  return planner.result().schedule.size() > steps_before;
}

bool is_outermost_map(const ir::Cursor& loop) {
  return loop_at(loop).is_map && std::ranges::none_of(loops_around(loop), [](const auto& outer) {
           return loop_at(outer).is_map;
         });
}

} // namespace

void tile_stencil_chains(Planner& planner, const HandMade& hand_made) {
  Names nests;
  for (const ir::Cursor& loop : all_loops(planner.program())) {
    if (loop.index() > 0 && is_outermost_map(loop) && !hand_made.has(loop_at(loop).index)) {
      nests.push_back(loop_at(loop).index);
    }
  }
  for (const std::string& nest : std::views::reverse(nests)) {
    if (is_outermost_map(require_loop(planner.program(), nest))) {
      planner.try_out(tile_chain, nest, hand_made);
    }
  }
}

} // namespace weir::transforms
