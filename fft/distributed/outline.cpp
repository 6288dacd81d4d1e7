#include "fft/distributed/outline.hpp"

#include "fft/refuse.hpp"

#include <fmt/ranges.h>

namespace weir::fft::distributed {
namespace {

/// A core can count on only so much of a shared cache, for each of the three arrays that it uses.
constexpr std::int64_t cached_bytes_for_a_thread = 4 << 20;
constexpr std::int64_t most_chunks = 4096;
constexpr std::int64_t most_threads = 4096;
constexpr std::int64_t most_ranks = 1 << 24;

int within(std::int64_t value, std::int64_t least, std::int64_t most, std::string_view name) {
  if (value < least || value > most) {
    refuse("{} is from {} to {}, not {}", name, least, most, value);
  }
  return static_cast<int>(value);
}

std::string to_string(const Task& task, const Problem& problem) {
  const auto* sweep = std::get_if<AxisSweep>(&task.work);
  return sweep == nullptr ? std::get<Operator>(task.work).name()
                          : fmt::format("{}{} along {}", sweep->is_backward ? "inverse " : "",
                                        kind_word(problem.axes[sweep->axis]), sweep->axis);
}

} // namespace

Options options_of(const OptionsRequest& request) {
  const driver::Target target = driver::target_named(request.target);
  Options options{
      .local = {.effort = effort_named(request.effort),
                .target = target,
                .threads = within(request.threads, 0, most_threads, "the number of threads")},
      .chunks = within(request.chunks, 0, most_chunks, "the number of chunks"),
      .gpu_aware = request.gpu_aware};
  for (const Exchange exchange : {Exchange::PointToPoint, Exchange::AllToAll}) {
    options.exchange = request.exchange == name(exchange) ? exchange : options.exchange;
  }
  if (!options.exchange && request.exchange != "auto") {
    refuse("there is no exchange '{}'; choose from auto, p2p, alltoall", request.exchange);
  }
  if (options.gpu_aware && !options.local.machine.gpu) {
    refuse("GPU-aware MPI needs a GPU, but the target is {}", request.target);
  }
  return options;
}

std::string_view name(Exchange exchange) {
  return exchange == Exchange::AllToAll ? "alltoall" : "p2p";
}

Share Outline::share(bool of_spectrum) const {
  const Distribution& distribution =
      (of_spectrum ? strategy.route.back() : strategy.route.front()).distribution;
  const Index shape = of_spectrum ? problem.output_shape() : problem.input_shape();
  return {of_spectrum ? problem.output_type() : problem.type, shape, distribution.box(rank, shape),
          (of_spectrum ? problem.output : problem.input).order, distribution};
}

std::vector<double> Outline::wavenumbers(std::int64_t axis) const {
  within(axis, 0, static_cast<std::int64_t>(problem.rank) - 1, "the axis");
  const Box box = share(true).box;
  std::vector<double> all;
  for (std::int64_t mode = box.begin[axis]; mode < box.end[axis]; ++mode) {
    all.push_back(problem.axes[axis].wavenumber(mode));
  }
  return all;
}

Phases Outline::phases(std::span<const Step> steps, std::int64_t variables) const {
  return phases_of(steps, variables, problem, strategy.route, options.local.target);
}

Phases Outline::transform(bool is_backward, std::int64_t variables) const {
  return phases(std::array{Step{is_backward ? "backward" : "forward"}}, variables);
}

Arrangement Outline::usual_arrangement(const Phases& phases) const {
  return {.outputs_are_packed = share(phases.gives_spectra).order == problem.input.order};
}

Staging Outline::stage(const Phases& phases, const Arrangement& arrangement) const {
  Staging staging{script_of(phases, problem, strategy, arrangement, rank, ranks), {}, {}};
  const std::int64_t near_bytes = cached_bytes_for_a_thread * std::max(options.local.threads, 1);
  std::int64_t tile_bytes = 0;
  for (const Scene& scene : staging.script.scenes) {
    const bool is_at_the_output = scene.phase.stop + 1 == strategy.route.size();
    const Order& order = (is_at_the_output ? problem.output : problem.input).order;
    const Tiles& tiles =
        staging.tiles.emplace_back(problem, scene.phase, scene.box, order, options.local);
    tile_bytes = std::max(tile_bytes, tiles.bytes());
    staging.is_far = staging.is_far || scene.phase.before.bytes_in(scene.box) > near_bytes;
  }
  staging.cost = {staging.script.messages, staging.script.bytes_sent,
                  staging.script.workspace_bytes + tile_bytes};
  return staging;
}

Cost Outline::cost(const Phases& phases) const {
  return stage(phases, usual_arrangement(phases)).cost;
}

std::string Outline::explain(const Phases& phases) const {
  const Script script =
      script_of(phases, problem, strategy, usual_arrangement(phases), rank, ranks);
  std::string text;
  for (const Scene& scene : script.scenes) {
    std::vector<std::string> tasks;
    tasks.reserve(scene.phase.tasks.size());
    for (const Task& task : scene.phase.tasks) {
      tasks.push_back(to_string(task, problem));
    }
    text += fmt::format("{} of {}: {}\n", to_string(scene.box, problem.rank),
                        to_string(strategy.route[scene.phase.stop].distribution),
                        tasks.empty() ? "copy" : fmt::to_string(fmt::join(tasks, ", ")));
    if (scene.hop) {
      const Route& route = strategy.route;
      text += fmt::format(
          "  {} among {} ranks, in {} chunk{}\n", name(scene.exchange),
          route[*scene.hop].distribution.group_size(route[*scene.hop + 1].distribution, ranks),
          scene.chunks.size(), scene.chunks.size() == 1 ? "" : "s");
    }
  }
  return text;
}

Ends grids_of(const Problem& problem) {
  const auto fixed = [](const Layout& layout) {
    return layout.grid.empty() ? std::nullopt
                               : std::optional(Distribution(layout.grid, layout.axes));
  };
  return {fixed(problem.input), fixed(problem.output)};
}

std::vector<Strategy> strategies(const Problem& problem, const Ends& ends, const Options& options,
                                 int ranks, bool is_one_node) {
  std::vector exchanges{Exchange::PointToPoint, Exchange::AllToAll};
  std::vector chunks{0, 1};
  if (is_one_node) { // the CPUs themselves copy the messages, so overlap seldom hides anything
    std::ranges::reverse(chunks);
  }
  exchanges = options.exchange ? std::vector{*options.exchange} : exchanges;
  chunks = options.chunks > 0 ? std::vector{options.chunks} : chunks;

  std::vector<Strategy> all;
  for (const Route& route : routes(problem, ends, ranks)) {
    for (std::size_t i = 0; i < (route.size() > 1 ? exchanges.size() * chunks.size() : 1); ++i) {
      all.push_back({in_tiles(route, problem), exchanges[i / chunks.size()],
                     chunks[i % chunks.size()], options.local.machine.gpu.has_value()});
    }
  }
  return all;
}

Outline preview(const Request& request, const Options& options, std::int64_t rank,
                std::int64_t ranks) {
  const int size = within(ranks, 1, most_ranks, "the number of ranks");
  const Problem problem = problem_of(request, size);
  if (problem.input.box || problem.output.box) {
    refuse("a preview cannot know the other ranks' boxes; give grids");
  }
  return {problem, options, strategies(problem, grids_of(problem), options, size, false).front(),
          within(rank, 0, size - 1, "the rank"), size};
}

} // namespace weir::fft::distributed
