#include "driver/tune/edits/reshapes.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/auto/nests/moves.hpp"
#include "transforms/loops/nest.hpp"

#include <array>

namespace weir::driver::tuning {
namespace {

using transforms::loop_at;
using transforms::Names;
using transforms::Schedule;

/// An innermost loop and the loops around it, at the end of a draft.
class Nest {
public:
  Nest(const Scene& scene, const ir::Cursor& leaf, const Dice& dice)
      : scene_(&scene), loops_(transforms::loops_around(leaf)), dice_(dice) {
    loops_.push_back(leaf);
  }

  Schedule reshaped() {
    using Shape = std::pair<Schedule (Nest::*)(), double>;
    static constexpr auto shapes = std::to_array<Shape>({{&Nest::unrolled, 3},
                                                         {&Nest::narrowed, 1},
                                                         {&Nest::jammed, 4},
                                                         {&Nest::with_other_lanes, 1},
                                                         {&Nest::with_tile_sunk, 2},
                                                         {&Nest::in_strips, 2},
                                                         {&Nest::fused_by_tiles, 2},
                                                         {&Nest::on_one_thread, 1}});
    return (this->*dice_.pick(shapes, &Shape::second)->first)();
  }

private:
  Schedule unrolled() { return {{"Unroll", {index(with_lanes())}, {{"by", dice_.doubled(1, 8)}}}}; }

  Schedule narrowed() {
    const std::int64_t width = dice_.doubled(2, scene_->machine().vector_bytes / 8);
    return {{"Vectorize", {index(with_lanes())}, {{"width", width}}}};
  }

  /// The copies of an outer loop go through the inner ones together.
  Schedule jammed() {
    const std::int64_t copies = dice_.any_of(std::array{2, 2, 3, 4, 4, 6, 8});
    return {{"Unroll", {index(outer())}, {{"by", copies}}}};
  }

  Schedule with_other_lanes() { return lanes_moved_to(outer()); }

  /// A tile of an outer loop goes inside the others of its perfect nest.
  Schedule with_tile_sunk() {
    const ir::Cursor& tiled = outer();
    Names order;
    for (const ir::Loop* inner : ir::perfect_nest(loop_at(tiled))) {
      order.push_back(inner->index);
    }
    std::ranges::rotate(order, order.begin() + 1);
    const Schedule lanes = dice_.chance(0.5) ? lanes_moved_to(tiled) : Schedule{};
    Schedule calls{{"MapTiling", {}, {{index(tiled), tile_size(tiled, 2, 32)}}},
                   transforms::call_on("MapInterchange", order)};
    calls.insert(calls.end(), lanes.begin(), lanes.end());
    return calls;
  }

  /// The loop over the tiles of an inner loop goes outside an outer one.
  Schedule in_strips() {
    const std::size_t level =
        loops_.size() - 1 - dice_.below(std::min<std::size_t>(loops_.size(), 2));
    if (level == 0) {
      return {};
    }
    const std::string strips = ir::fresh_name(program(), index(loops_[level]) + "_strip");
    const std::int64_t size = tile_size(loops_[level], level + 1 == loops_.size() ? 64 : 4, 4096);
    return {{"MapTiling", {}, {{index(loops_[level]), size}, {"name", strips}}},
            {"MapInterchange", {strips, index(loops_[level - 1])}}};
  }

  /// Each tile of a loop computes its part of a temporary.
  Schedule fused_by_tiles() {
    const ir::Cursor& tiled = loops_[dice_.below(loops_.size())];
    const std::vector<ir::Container> locals = transforms::all_locals(program());
    const ir::Container* array = dice_.pick(locals, [&](const ir::Container& local) {
      return !local.shape.empty() && ir::mentions(loop_at(tiled).body, local.name) ? 1 : 0;
    });
    if (array == nullptr) {
      return {};
    }
    const std::string bands = ir::fresh_name(program(), index(tiled) + "_band");
    return {{"MapTiling", {}, {{index(tiled), tile_size(tiled, 4, 4096)}, {"name", bands}}},
            {"ComputeAt", {array->name}, {{"at", bands}}}};
  }

  /// The threads get the tiles of the outermost map, of which this call has only one.
  Schedule on_one_thread() {
    const auto map =
        std::ranges::find_if(loops_, [](const auto& loop) { return loop_at(loop).is_map; });
    if (map == loops_.end() || scene_->machine().gpu) {
      return {};
    }
    const auto size =
        static_cast<std::int64_t>(std::bit_ceil(2 * static_cast<std::uint64_t>(trips(*map))));
    const std::string whole = ir::fresh_name(program(), index(*map) + "_whole");
    return {{"MapTiling", {}, {{index(*map), size}, {"name", whole}}}, {"Parallelize", {whole}}};
  }

  static Schedule lanes_moved_to(const ir::Cursor& loop) {
    Schedule calls;
    for (const ir::Loop* other : transforms::relatives(loop)) {
      if (other->schedule.width != 1) {
        calls.push_back({"Vectorize", {other->index}, {{"width", 1}}});
      }
    }
    calls.push_back({"Vectorize", {index(loop)}});
    return calls;
  }

  /// The loop that is vectorised, or else the innermost.
  const ir::Cursor& with_lanes() const {
    const auto is_vector = [](const ir::Cursor& loop) { return loop_at(loop).schedule.width != 1; };
    return *std::find_if(loops_.begin(), loops_.end() - 1, is_vector);
  }

  /// One of the nearest loops around the innermost, if it has any.
  const ir::Cursor& outer() {
    const std::size_t up = dice_.any_of(std::array{1, 1, 1, 2, 2, 3});
    return loops_[loops_.size() - 1 - std::min(up, loops_.size() - 1)];
  }

  std::int64_t tile_size(const ir::Cursor& loop, std::int64_t least, std::int64_t most) {
    return dice_.doubled(least, std::min(trips(loop) - 1, most));
  }

  std::int64_t trips(const ir::Cursor& loop) const {
    return scene_->survey(scene_->end()).trips(index(loop));
  }

  const ir::Program& program() const { return scene_->draft().result(); }
  static const std::string& index(const ir::Cursor& loop) { return loop_at(loop).index; }

  const Scene* scene_;
  /// Outermost first.
  std::vector<ir::Cursor> loops_;
  Dice dice_;
};

} // namespace

Variation reshape(const Scene& scene, Dice& dice) {
  const std::vector<ir::Cursor> loops = transforms::all_loops(scene.draft().result());
  const auto heat = [&](const ir::Cursor& cursor) {
    const ir::Loop& loop = loop_at(cursor);
    return transforms::loops_within(loop.body).empty() ? scene.heat(loop.index, scene.end()) : 0;
  };
  const ir::Cursor* chosen = dice.pick(loops, heat);
  if (chosen == nullptr) {
    return {};
  }
  const bool takes_all = dice.chance(0.6);
  const Dice throws = dice.fork();
  Variation variation;
  for (const ir::Cursor& loop : loops) {
    if (&loop == chosen ||
        (takes_all && loop.depth() == chosen->depth() && 2 * heat(loop) > heat(*chosen))) {
      if (Schedule calls = Nest(scene, loop, throws).reshaped(); !calls.empty()) {
        variation.push_back({.inserted = std::move(calls)});
      }
    }
  }
  return variation;
}

} // namespace weir::driver::tuning
