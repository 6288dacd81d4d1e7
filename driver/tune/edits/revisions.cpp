#include "driver/tune/edits/revisions.hpp"

#include "transforms/loops/nest.hpp"
#include "transforms/steps/dft.hpp"

#include <array>
#include <cmath>
#include <numeric>

namespace weir::driver::tuning {
namespace {

using transforms::Atom;
using transforms::Call;
using transforms::Schedule;

/// The steps to put in the place of one, given the program before it.
using Revise = std::function<Schedule(Call step, const ir::Program& program, Dice& dice)>;

std::vector<std::int64_t> numbers_in(const Call& call) {
  std::vector<std::int64_t> numbers;
  for (const std::int64_t* number : items_in<const std::int64_t>(call)) {
    numbers.push_back(*number);
  }
  return numbers;
}

/// As the steps are that the optimiser gives to nests of one kind.
bool are_alike(const Call& a, const Call& b) {
  return a.step == b.step && a.arguments.size() == b.arguments.size() &&
         a.keywords.size() == b.keywords.size() && numbers_in(a) == numbers_in(b);
}

/// Revises one of the wanted steps, and half of the time those like it that matter about as much.
Variation revising(const Scene& scene, Dice& dice, bool (*is_wanted)(const Call&),
                   const Revise& revise) {
  const Schedule& steps = scene.draft().steps();
  std::vector<std::size_t> positions(steps.size());
  std::iota(positions.begin(), positions.end(), 0);
  const auto heat = [&](std::size_t i) {
    return is_wanted(steps[i]) ? scene.heat(steps[i], i) : 0;
  };
  const std::size_t* chosen = dice.pick(positions, heat);
  if (chosen == nullptr) {
    return {};
  }
  const bool takes_all = dice.chance(0.5);
  const Dice throws = dice.fork();
  Variation variation;
  for (const std::size_t i : positions) {
    if (i == *chosen ||
        (takes_all && are_alike(steps[i], steps[*chosen]) && 2 * heat(i) > heat(*chosen))) {
      Dice same = throws;
      Schedule revised = revise(steps[i], scene.draft().before(i), same);
      if (to_string(revised) != to_string(Schedule{steps[i]})) {
        variation.push_back({scene.draft().anchor_at(i), true, std::move(revised)});
      }
    }
  }
  return variation;
}

/// The order of a layout, and the factors of a transform, are numbers but not sizes.
bool has_sizes(const Call& call) {
  const auto is_order = [](const auto& keyword) { return keyword.first == "order"; };
  return call.step != "Dft" && std::ranges::none_of(call.keywords, is_order) &&
         !numbers_in(call).empty();
}

/// A large size keeps its factors of two, since it may be whole vectors or whole inner tiles.
std::int64_t near(std::int64_t size, Dice& dice) {
  const double factor = dice.any_of(std::array{0.25, 0.5, 0.5, 0.67, 1.5, 2.0, 2.0, 4.0});
  const std::int64_t unit = std::clamp<std::int64_t>(size & -size, 1, size > 8 ? 8 : 1);
  const std::int64_t scaled =
      std::llround(factor * static_cast<double>(size) / static_cast<double>(unit)) * unit;
  return std::max(scaled != size ? scaled : size + (factor < 1 ? -unit : unit), unit);
}

} // namespace

Variation resize(const Scene& scene, Dice& dice) {
  return revising(scene, dice, has_sizes, [](Call call, const ir::Program&, Dice& own) {
    // The call's sizes are known, so a guard on them could only hide the change.
    std::erase_if(call.keywords, [](const auto& keyword) { return keyword.first == "above"; });
    const std::vector<std::int64_t*> sizes = items_in<std::int64_t>(call);
    const std::int64_t* chosen = own.any_of(sizes);
    for (std::int64_t* size : sizes) {
      *size = size == chosen || own.chance(0.3) ? near(*size, own) : *size;
    }
    return Schedule{call};
  });
}

Variation drop(const Scene& scene, Dice& dice) {
  const auto is_optional = [](const Call& call) { return call.step != "Dft"; };
  return revising(scene, dice, is_optional,
                  [](const Call&, const ir::Program&, Dice&) { return Schedule{}; });
}

Variation permute(const Scene& scene, Dice& dice) {
  const auto has_order = [](const Call& call) {
    return call.step == "MapInterchange" ||
           (call.step == "LocalStorage" && items_in<const std::string>(call).size() > 3);
  };
  return revising(scene, dice, has_order, [](Call call, const ir::Program& program, Dice& own) {
    std::vector<std::string*> loops = items_in<std::string>(call);
    std::erase_if(loops, [&](const std::string* name) { return !ir::find_loop(program, *name); });
    if (loops.size() > 1) {
      const std::size_t first = own.below(loops.size() - 1);
      std::swap(*loops[first], *loops[std::min(first + 1 + own.below(2), loops.size() - 1)]);
    }
    return Schedule{call};
  });
}

Variation retarget(const Scene& scene, Dice& dice) {
  const auto has_target = [](const Call& call) {
    constexpr std::array steps{"Vectorize", "Unroll", "Parallelize", "LocalStorage", "ComputeAt"};
    return std::ranges::count(steps, call.step) != 0;
  };
  return revising(scene, dice, has_target, [](Call call, const ir::Program& program, Dice& own) {
    for (std::string* name : items_in<std::string>(call)) {
      if (const std::optional<ir::Cursor> loop = ir::find_loop(program, *name)) {
        const std::vector<const ir::Loop*> others = transforms::relatives(*loop);
        *name = others.empty() ? *name : own.any_of(others)->index;
        break;
      }
    }
    return Schedule{call};
  });
}

Variation change_recipe(const Scene& scene, Dice& dice) {
  constexpr std::size_t most_recipes = 32;
  const auto is_dft = [](const Call& call) {
    return call.step == "Dft" && !call.arguments.empty();
  };
  return revising(scene, dice, is_dft, [&](Call call, const ir::Program& program, Dice& own) {
    const Schedule recipes = transforms::likely_dfts(
        program, std::get<std::string>(call.arguments[0]), scene.machine(), most_recipes);
    if (call.keywords.empty() || (recipes.size() > 1 && own.chance(0.7))) {
      return recipes.empty() ? Schedule{call} : Schedule{own.any_of(recipes)};
    }
    auto& [keyword, value] = call.keywords[own.below(call.keywords.size())];
    if (auto* factors = std::get_if<std::vector<Atom>>(&value)) {
      own.shuffle(*factors);
    } else if (auto* count = std::get_if<std::int64_t>(&value)) {
      *count = own.chance(0.5) ? *count * 2 : *count / 2;
    }
    return Schedule{call};
  });
}

Variation ask_optimiser(const Scene& scene, Dice& dice) {
  Pretence pretence{scene.machine(), dice.chance(0.6) ? scene.sizes() : ir::Substitution{}};
  ir::Machine& machine = pretence.machine;
  for (std::int64_t* cache : {&machine.l1_bytes, &machine.l2_bytes, &machine.l3_bytes}) {
    *cache = dice.chance(0.5) ? *cache : *cache * dice.doubled(1, 16) / 4;
  }
  if (dice.chance(0.5)) {
    machine.vector_registers -= static_cast<int>(dice.below(machine.vector_registers / 2));
  }
  const std::size_t position = dice.chance(0.7) ? 0 : dice.below(scene.end() + 1);
  return {{.anchor = scene.draft().anchor_at(position), .pretence = pretence}};
}

} // namespace weir::driver::tuning
