#include "viewer/history.hpp"

#include "viewer/draw.hpp"

#include <chrono>
#include <numeric>

namespace weir::viewer {
namespace {

class Patience {
public:
  bool lasts() const { return Clock::now() < end_; }

  Patience most_of_the_rest() const {
    Patience part;
    part.end_ = end_ - (end_ - Clock::now()) / 4;
    return part;
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point end_ = Clock::now() + std::chrono::seconds(4);
};

std::size_t count_shapes(const Diagram& diagram) {
  return std::transform_reduce(diagram.shapes.begin(), diagram.shapes.end(), diagram.shapes.size(),
                               std::plus{},
                               [](const Shape& shape) { return count_shapes(shape.inside); });
}

/// The last, then the others from the first on.
std::vector<Stage*> by_interest(std::vector<Stage>& stages) {
  std::vector<Stage*> order{&stages.back()};
  for (std::size_t index = 0; index + 1 < stages.size(); ++index) {
    order.push_back(&stages[index]);
  }
  return order;
}

void add_diagrams(const std::vector<Stage*>& stages) {
  constexpr std::size_t most_shapes = 30'000; // which Graphviz has yet to place
  const Patience patience;
  TrafficMemo memo;
  std::size_t shapes = 0;
  for (std::size_t index = 0; index < stages.size(); ++index) {
    if (index < 2 || (patience.lasts() && shapes < most_shapes)) {
      shapes += count_shapes(stages[index]->diagram.emplace(draw(stages[index]->program, memo)));
    }
  }
}

void add_code(const std::vector<Stage*>& stages, driver::Options options) {
  options.schedule.clear();
  const Patience patience;
  for (Stage* stage : stages) {
    try {
      stage->code = driver::generate(stage->program, options);
    } catch (const ir::InputError& refusal) {
      stage->code = refusal.what();
    }
    if (!patience.lasts()) {
      return;
    }
  }
}

/// The kinds of step take turns, so that one with hundreds of candidates leaves time for the
/// others.
void add_next_steps(Stage& stage, const Patience& patience) {
  transforms::Schedule candidates;
  std::set<std::pair<std::size_t, std::size_t>> turns; // places within the kind, and among all
  for (const transforms::Step& step : transforms::steps()) {
    if (!patience.lasts()) {
      return;
    }
    std::size_t turn = 0;
    for (transforms::Call& call : step.candidates(stage.program)) {
      turns.emplace(turn++, candidates.size());
      candidates.push_back(std::move(call));
    }
  }
  std::set<std::size_t> applying;
  for (; !turns.empty() && patience.lasts(); turns.erase(turns.begin())) {
    const std::size_t place = turns.begin()->second;
    if (transforms::try_apply(stage.program, candidates[place])) {
      applying.insert(place);
    }
  }
  for (const std::size_t place : applying) {
    stage.next_steps.push_back(to_string(candidates[place]));
  }
  stage.has_all_next_steps = turns.empty();
}

void add_next_steps(const std::vector<Stage*>& stages) {
  const Patience patience;
  for (Stage* stage : stages) {
    add_next_steps(*stage, stage == stages.back() ? patience : patience.most_of_the_rest());
  }
}

} // namespace

std::vector<Stage> history(const ir::Program& unscheduled, const driver::Options& options) {
  std::vector<Stage> stages{{"", unscheduled}};
  for (const transforms::Call& call : driver::schedule(unscheduled, options).schedule) {
    stages.push_back({to_string(call), transforms::apply(stages.back().program, call)});
  }
  std::vector<Stage*> wanted = by_interest(stages);
  add_diagrams(wanted);
  std::erase_if(wanted, [](const Stage* stage) { return !stage->diagram; });
  add_code(wanted, options);
  add_next_steps(wanted);
  return stages;
}

} // namespace weir::viewer
