#include "viewer/history.hpp"

#include "viewer/draw.hpp"

#include <chrono>
#include <numeric>

namespace weir::viewer {
namespace {

class Patience {
public:
  bool lasts() const { return Clock::now() < end_; }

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

void add_next_steps(const std::vector<Stage*>& stages) {
  const Patience patience;
  for (Stage* stage : stages) {
    for (const transforms::Step& step : transforms::steps()) {
      for (const transforms::Call& call : step.candidates(stage->program)) {
        if (!patience.lasts()) {
          return;
        }
        if (transforms::try_apply(stage->program, call)) {
          stage->next_steps.push_back(to_string(call));
        }
      }
    }
    stage->has_all_next_steps = true;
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
