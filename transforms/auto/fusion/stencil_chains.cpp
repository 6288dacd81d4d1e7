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

/// For each temporary that the node only reads, and only near its first loop's index: how many
/// rows lie between the first and the last that one iteration reads.
std::map<std::string, std::int64_t> rows_spanned(const ir::Cursor& node) {
  std::map<std::string, std::set<std::int64_t>> offsets;
  std::set<std::string> others;
  for (const ir::Access& access : Run{node}.accesses()) {
    std::optional<std::int64_t> offset;
    if (access.kind == ir::Access::Kind::Read && !access.memlet.operands().empty()) {
      offset = ir::simplify(access.memlet[0] - ir::symbol(loop_at(node).index)).as_integer();
    }
    if (offset && *offset >= -widest_stencil && *offset <= widest_stencil) {
      offsets[access.container()].insert(*offset);
    } else {
      others.insert(access.container());
    }
  }
  std::map<std::string, std::int64_t> spans;
  for (const auto& [name, found] : offsets) {
    if (!others.contains(name) && ir::find_scope(node.program(), name)) {
      spans.emplace(name, *found.rbegin() - *found.begin());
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

/// The temporaries that the nests in the loop's body read as stencils do, and that are outside it.
std::set<std::string> inputs_of(const ir::Cursor& tiles) {
  std::set<std::string> names;
  const ir::Context outside = tiles.context();
  for (std::size_t index = 0; index < loop_at(tiles).body.nodes.size(); ++index) {
    if (tiles.child(index).node().as<ir::Loop>() != nullptr) {
      const auto spans = rows_spanned(tiles.child(index));
      std::ranges::copy_if(std::views::keys(spans), std::inserter(names, names.end()),
                           [&](const std::string& name) { return outside.find(name) != nullptr; });
    }
  }
  return names;
}

bool tile_chain(Planner& planner, const std::string& outermost, const HandMade& hand_made) {
  const ir::Program before = planner.program();
  const ir::Cursor nest = require_loop(before, outermost);
  const std::vector<const ir::Loop*> loops = ir::perfect_nest(loop_at(nest));
  const std::map<std::string, std::int64_t> spans = rows_spanned(nest);
  const auto is_input = [&](const std::string& name) {
    return !hand_made.has(name) && is_computed_pointwise(nest, name);
  };
  const auto is_stencil_input = [&](const auto& span) {
    return span.second > 0 && is_input(span.first);
  };
  const std::vector<std::int64_t> sizes = tile_sizes(loops.size());
  if (std::ranges::none_of(spans, is_stencil_input) || length(*loops[0]) <= 2 * sizes[0] ||
      !std::ranges::all_of(loops, &ir::Loop::is_map)) {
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
  bool any = false;
  for (bool moved = true;
       moved;) { // each move may leave another temporary with readers inside only
    moved = false;
    for (const std::string& name : inputs_of(require_loop(planner.program(), at))) {
      moved = (is_input(name) && planner.attempt({"ComputeAt", {name}, {{"at", at}}})) || moved;
    }
    any = any || moved;
  }
  return any;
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
