#include "transforms/auto/fusion/triangles.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/auto/fusion/isolation.hpp"
#include "transforms/auto/nests/contraction.hpp"
#include "transforms/auto/nests/moves.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/handover.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

/// The rows of a tile. More of them share each packed operand, but leave more of a triangle's edge
/// to be wasted or, if the sums themselves are triangular, to be done the slow way.
constexpr std::int64_t rows_for_full_sums = 96;
constexpr std::int64_t rows_for_partial_sums = 48;

/// A sum, and the loop whose iterations might share it.
struct Opening {
  std::string sum;
  bool is_partial;
  bool has_columns;
};

using Openings = std::map<std::string, std::vector<Opening>>;

/// For the innermost two or three loops around an update, the first of which runs over rows.
std::optional<Opening> opening_of(std::span<const ir::Cursor> loops, const ir::Write& update) {
  const ir::Loop& rows = loop_at(loops.front());
  std::vector<const ir::Loop*> sums;
  bool is_triangular = false;
  for (const ir::Cursor& cursor : loops.subspan(1)) {
    const ir::Loop& loop = loop_at(cursor);
    is_triangular = is_triangular || depends_on(loop, rows.index);
    if (!ir::mentions(update.target, loop.index) && cursor.context().find(update.target.name())) {
      sums.push_back(&loop);
    }
  }
  const bool has_columns = loops.size() == 3;
  // Maps over a box are a product as they stand, and a map's rows alone gain nothing from a tile.
  if (sums.size() != 1 || (rows.is_map && !(is_triangular && has_columns)) ||
      !ir::mentions(update.value, rows.index) ||
      std::min(length(rows), length(*sums[0])) < 2 * rows_for_partial_sums) {
    return std::nullopt;
  }
  return Opening{sums[0]->index, depends_on(*sums[0], rows.index), has_columns};
}

/// By the loop over rows, for those updates that stand in at least `depth` loops.
Openings find_openings(const ir::Program& program, std::size_t depth, const HandMade& hand_made,
                       const std::set<std::string>& taken) {
  Openings openings;
  for (const ir::Cursor& cursor : ir::all_nodes(program)) {
    const ir::Write* write = ir::sole_write(cursor.node());
    if (write == nullptr || !write->wcr) {
      continue;
    }
    const std::vector<ir::Cursor> around = loops_around(cursor);
    if (around.size() < depth) {
      continue;
    }
    const auto loops = std::span(around).last(depth);
    const std::string& rows = loop_at(loops.front()).index;
    const auto is_taken = [&](const ir::Cursor& loop) {
      return taken.contains(loop_at(loop).index) || hand_made.has(loop_at(loop).index);
    };
    if (const auto opening = opening_of(loops, *write);
        opening && std::ranges::none_of(around, is_taken)) {
      openings[rows].push_back(*opening);
    }
  }
  return openings;
}

/// Whether both ends of the columns move from tile to tile, as in a band or in blocks along the
/// diagonal. The box around them may hold a hundred times the results that are needed.
bool is_window(const ir::Loop& columns, const ir::Loop& tiles) {
  return ir::mentions(columns.begin, tiles.index) && ir::mentions(columns.end, tiles.index);
}

/// Keeps the step only if what it takes out is a product with a matrix.
bool hoist(Planner& planner, const Opening& opening, const std::string& rows) {
  if (!planner.attempt({"HoistSum", {opening.sum}, {{"out_of", rows}}})) {
    return false;
  }
  const ir::Cursor after = require_loop(planner.program(), rows);
  const ir::Loop& ahead = loop_at(after.sibling(after.index() - 1));
  const Leaf leaf = leaf_at(planner.program(), ir::perfect_nest(ahead).back()->index);
  if (opening.has_columns) {
    const std::optional<Contraction> found = find_contraction(leaf);
    if (!found || found->left.empty() || found->right.empty() ||
        is_window(*ir::perfect_nest(ahead)[1], loop_at(loops_around(after).back()))) {
      return false;
    }
    // An operand whose rows run along the sum can be read in place, if it is the left one.
    if (found->right.front().is_contiguous_in(found->depth.index)) {
      planner.attempt({"Layout",
                       {found->results.front().memlet.name()},
                       {{"order", std::vector<Atom>{std::int64_t{1}, std::int64_t{0}}}}});
    }
    return true;
  }
  return std::ranges::any_of(leaf.operands, [&](const Operand& operand) {
    return operand.indices.size() > 1 && operand.varies_with(ahead.index) &&
           operand.varies_with(leaf.loops.back().index);
  });
}

/// If it keeps any step, `taken` gains the loop over the tiles.
bool tile_and_hoist(Planner& planner, const std::string& rows, const std::vector<Opening>& sums,
                    std::set<std::string>* taken) {
  const bool is_partial = std::ranges::any_of(sums, &Opening::is_partial);
  const std::string tiles =
      tile(planner, rows, is_partial ? rows_for_partial_sums : rows_for_full_sums);
  if (tiles.empty()) {
    return false;
  }
  bool any = false;
  for (const Opening& opening : sums) {
    any = planner.try_out(hoist, opening, rows) || any;
  }
  if (any) {
    taken->insert(tiles);
  }
  return any;
}

} // namespace

void halve_symmetric_products(Planner& planner, const HandMade& hand_made) {
  const ir::Program before = planner.program();
  for (const ir::Loop* rows : loops_within(before.body)) {
    const std::vector<const ir::Loop*> nest = ir::perfect_nest(*rows);
    if (nest.size() != 3 || hand_made.has(rows->index) ||
        std::min(length(*rows), length(*nest.back())) < 4 * rows_for_full_sums) {
      continue;
    }
    const Call mirror{"Mirror", {rows->index, nest[1]->index}};
    if (try_apply(planner.program(), mirror)) {
      isolate_reduction(planner, nest.back()->index); // gives the result its final place first
      planner.attempt(mirror);
    }
  }
}

void hoist_products(Planner& planner, const HandMade& hand_made) {
  std::set<std::string> taken; // the loops over tiles
  for (const std::size_t depth : {3, 2}) {
    for (const auto& [rows, sums] : find_openings(planner.program(), depth, hand_made, taken)) {
      planner.try_out(tile_and_hoist, rows, sums, &taken);
    }
  }
}

} // namespace weir::transforms
