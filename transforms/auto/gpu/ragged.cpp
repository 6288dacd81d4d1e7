#include "transforms/auto/gpu/ragged.hpp"

#include "ir/from_data.hpp"
#include "ir/traverse.hpp"
#include "transforms/auto/gpu/placing.hpp"
#include "transforms/auto/gpu/tuning.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::transforms::gpu {
namespace {

/// Those that lie in no other loop of the block.
void add_outermost_loops(const ir::Block& block, std::vector<const ir::Loop*>& loops) {
  for (const ir::Node& node : block.nodes) {
    if (const auto* loop = node.as<ir::Loop>()) {
      loops.push_back(loop);
    } else if (node.as<ir::While>() == nullptr) {
      for (const ir::Block* inner : ir::blocks(node)) {
        add_outermost_loops(*inner, loops);
      }
    }
  }
}

} // namespace

bool share_ragged_rows(Planner& planner, const ir::Loop& rows) {
  const auto is_ragged = [&](const ir::Loop* loop) {
    return !is_short(*loop) && ir::has_length_from_data(*loop, rows.body);
  };
  // A dense map, as over the columns of a dense factor, has better work for neighbouring threads.
  const auto is_dense = [&](const ir::Loop* loop) {
    return loop->is_map && !is_short(*loop) && !is_ragged(loop);
  };
  std::vector<const ir::Loop*> ragged;
  add_outermost_loops(rows.body, ragged);
  std::erase_if(ragged, std::not_fn(is_ragged));
  return !ragged.empty() && std::ranges::none_of(loops_within(rows.body), is_dense) &&
         place_on_blocks(planner, {rows.index}) &&
         std::ranges::all_of(ragged, [&](const ir::Loop* loop) {
           return place_on_threads(planner, {loop->index}, {tuning::ragged_threads});
         });
}

} // namespace weir::transforms::gpu
