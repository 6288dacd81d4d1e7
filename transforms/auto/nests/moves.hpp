// The moves from which the schedules of all targets are made: steps, with the names that they give.
#pragma once

#include "transforms/auto/nests/leaf.hpp"
#include "transforms/auto/planner.hpp"

namespace weir::transforms {

using Names = std::vector<std::string>;

Names indices(std::span<const ir::Loop> loops);
Names operator+(Names front, const Names& back);
/// Less the empty ones, which stand for tile loops that were not needed.
Names present(Names names);

Call call_on(std::string step, const Names& names);

/// Gives the name of the loop over the tiles, or an empty one if the step is refused.
std::string tile(Planner& planner, const std::string& loop, std::int64_t size);
/// The same, unless the loop is known to fit in one tile.
std::string tile_if_longer(Planner& planner, const ir::Loop& loop, std::int64_t size);

/// Puts loops of one perfect nest in this order, with no step if they are in it already.
bool arrange(Planner& planner, const Names& order);

/// The arguments of LocalStorage. Those that are empty are left out.
struct Stage {
  std::string container;
  std::string at;
  Names order{};
  std::string storage{};
};

struct Staged {
  std::string buffer;
  /// The loops of each nest that copies or fills it, in the program's order.
  std::vector<Names> copies{};
};

std::optional<Staged> stage(Planner& planner, const Stage& wanted);

/// One operand for each container.
std::vector<Operand> by_container(std::vector<Operand> operands);

} // namespace weir::transforms
