#include "driver/tune/edits/proposer.hpp"

#include "driver/tune/edits/listed.hpp"
#include "driver/tune/edits/reshapes.hpp"
#include "driver/tune/edits/revisions.hpp"

#include <array>

namespace weir::driver::tuning {
namespace {

struct Kind {
  Variation (*draw)(const Scene& scene, Dice& dice);
  double weight;
};

/// The one table of edits. Those that are often refused, or seldom find a step, are drawn more
/// often.
constexpr auto kinds = std::to_array<Kind>({{resize, 5},
                                            {drop, 2},
                                            {permute, 2},
                                            {retarget, 2},
                                            {change_recipe, 12},
                                            {ask_optimiser, 1},
                                            {add_listed, 10},
                                            {reshape, 8}});

/// Some gains take two edits, of which neither gains alone.
constexpr double chance_of_second_edit = 0.05;

} // namespace

Variation propose(const Scene& scene, Dice& dice) {
  Variation variation = dice.pick(kinds, &Kind::weight)->draw(scene, dice);
  if (!variation.empty() && dice.chance(chance_of_second_edit)) {
    std::ranges::move(propose(scene, dice), std::back_inserter(variation));
  }
  return variation;
}

} // namespace weir::driver::tuning
