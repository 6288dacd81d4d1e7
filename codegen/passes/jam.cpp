#include "codegen/passes/jam.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// A vector loop of tasklets, which runs alike in all iterations of the map.
bool is_common(const Node& node, const Loop& map) {
  const auto* loop = node.as<Loop>();
  return loop != nullptr && loop->schedule.width > 1 && !mentions(loop->begin, map.index) &&
         !mentions(loop->end, map.index) &&
         std::ranges::all_of(loop->body.nodes,
                             [](const Node& inner) { return inner.as<Tasklet>() != nullptr; });
}

bool can_jam(const Loop& map) {
  return map.is_map && map.schedule.width == 1 && map.schedule.unroll > 1 &&
         std::ranges::all_of(map.body.locals, is_scalar) &&
         std::ranges::any_of(map.body.nodes,
                             [&](const Node& node) { return is_common(node, map); });
}

/// The body of the iteration that is so many further on, with temporaries of its own.
Block later_iteration(const Loop& map, std::int64_t distance, Names& names) {
  std::map<std::string, std::string, std::less<>> own;
  for_each_local(map.body,
                 [&](const Container& local) { own.emplace(local.name, names.fresh(local.name)); });
  return substitute(rename(map.body, own), {{map.index, symbol(map.index) + distance * map.step}});
}

Block jammed_body(const Loop& map, Names& names) {
  std::vector<Block> iterations;
  Block body;
  for (int distance = 0; distance < map.schedule.unroll; ++distance) {
    iterations.push_back(later_iteration(map, distance, names));
    append(body, {.locals = iterations.back().locals});
  }
  for (std::size_t position = 0; position < map.body.nodes.size(); ++position) {
    const Node& node = map.body.nodes[position];
    Block copies;
    for (const Block& iteration : iterations) {
      const Node& copy = iteration.nodes[position];
      append(copies, is_common(node, map) ? copy.as<Loop>()->body : Block{{copy}});
    }
    if (is_common(node, map)) {
      Loop common = *node.as<Loop>();
      common.body = std::move(copies);
      copies = block_of(std::move(common), node.location());
    }
    append(body, copies);
  }
  return body;
}

} // namespace

Block jam_unrolled_maps(const Block& block, Names& names) {
  return rewrite_nodes(block, [&](const Node& node) -> std::vector<Node> {
    const auto* map = node.as<Loop>();
    if (map == nullptr || !can_jam(*map)) {
      return {node};
    }
    const Expr trips = maximum(trip_count(*map), 0);
    Loop rest = *map;
    rest.schedule.unroll = 1;
    rest.begin = simplify(map->begin + (trips - mod(trips, map->schedule.unroll)) * map->step);
    Loop groups = rest;
    groups.begin = map->begin;
    groups.end = rest.begin;
    groups.step = map->step * map->schedule.unroll;
    groups.body = jammed_body(*map, names);
    return {{std::move(groups), node.location()}, {std::move(rest), node.location()}};
  });
}

} // namespace weir::codegen
