#include "driver/tune/edits/listed.hpp"

namespace weir::driver::tuning {
namespace {

using transforms::Atom;
using transforms::Call;

/// How often a step's listing is drawn from. Those that only prepare for others seldom gain alone.
double promise_of(const transforms::Step& step) {
  static const std::map<std::string_view, double> promises{
      {"MapTiling", 3},  {"MapInterchange", 4}, {"Unroll", 2},     {"Parallelize", 3},
      {"Vectorize", 3},  {"LocalStorage", 3},   {"TimeTiling", 3}, {"MapFusion", 3},
      {"MapFission", 2}, {"Inline", 2},         {"ComputeAt", 2},  {"Layout", 2},
      {"Specialize", 0}, {"Expand", 0}};
  const auto found = promises.find(step.name);
  return found == promises.end() ? 1 : found->second;
}

bool is_for_gpu(const Call& call) {
  return std::ranges::count(call.keywords, "on", &decltype(call.keywords)::value_type::first) != 0;
}

/// A listing's sizes only show the form of a call.
Call with_drawn_sizes(Call call, const Survey& survey, Dice& dice) {
  for (auto& [keyword, value] : call.keywords) {
    if (!std::holds_alternative<std::int64_t>(value)) {
      continue;
    }
    if (call.step == "MapTiling") {
      value = dice.doubled(2, survey.trips(keyword) - 1);
    } else if (keyword == "tile") { // in time, on one axis or two
      value = std::vector<Atom>(1 + dice.below(2), dice.doubled(8, dice.chance(0.5) ? 128 : 8192));
    } else {
      value = dice.doubled(2, keyword == "by" ? 8 : 16);
    }
  }
  return call;
}

} // namespace

Variation add_listed(const Scene& scene, Dice& dice) {
  const std::size_t position = dice.chance(0.6) ? scene.end() : dice.below(scene.end() + 1);
  const transforms::Step* step = dice.pick(transforms::steps(), promise_of);
  const transforms::Schedule calls = step->candidates(scene.draft().before(position));
  const Call* listed = dice.pick(calls, [&](const Call& call) {
    return is_for_gpu(call) && !scene.machine().gpu ? 0 : scene.heat(call, position);
  });
  if (listed == nullptr) {
    return {};
  }
  return {{.anchor = scene.draft().anchor_at(position),
           .inserted = {with_drawn_sizes(*listed, scene.survey(position), dice)}}};
}

} // namespace weir::driver::tuning
