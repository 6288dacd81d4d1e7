#include "fft/distributed/route.hpp"

#include "transforms/dft/numbers.hpp"

#include <cmath>
#include <map>
#include <ranges>

namespace weir::fft::distributed {
namespace {

using Grid = std::vector<int>;
using Done = std::array<bool, most_axes>;

// In the time that one element takes to pass through memory.
constexpr double transform_cost = 0.5;
constexpr double sending_cost = 4;
constexpr double message_cost = 4'000;
constexpr double exchange_cost = 16'000;
/// Splitting an axis that lies further in makes runs of memory shorter.
constexpr double inner_axis_penalty = 0.02;
constexpr double worth_timing = 2.5;
constexpr std::size_t most_routes = 3;

/// All with so many dimensions at most, in descending order and without ones.
void add_grids(std::vector<Grid>& all, const Grid& start, int ranks, std::size_t dimensions) {
  if (ranks == 1) {
    all.push_back(start);
    return;
  }
  const Integers divisors = transforms::dft::divisors(ranks);
  for (const std::int64_t extent : std::views::reverse(divisors)) {
    if (dimensions > 0 && extent > 1 && (start.empty() || extent <= start.back())) {
      Grid longer = start;
      longer.push_back(static_cast<int>(extent));
      add_grids(all, longer, ranks / longer.back(), dimensions - 1);
    }
  }
}

/// Every way to lay the grid over the axes.
void add_placements(std::vector<Distribution>& all, const Grid& grid,
                    const std::vector<std::size_t>& start, const Problem& problem) {
  if (start.size() == grid.size()) {
    all.emplace_back(grid, start);
    return;
  }
  for (const std::size_t axis : std::span(problem.input.order).last(problem.rank)) {
    if (std::ranges::count(start, axis) == 0) {
      std::vector<std::size_t> longer = start;
      longer.push_back(axis);
      add_placements(all, grid, longer, problem);
    }
  }
}

/// Tries all routes whose stops on the way use one grid. Each of those must transform an axis, so
/// there are few.
class Search {
public:
  Search(const Problem& problem, const Ends& ends, int ranks, const Grid& grid)
      : problem_(&problem), ends_(&ends), ranks_(ranks) {
    add_placements(placements_, grid, {}, problem);
    Done untransformed{};
    std::ranges::transform(problem.axes, untransformed.begin(),
                           [](const Axis& axis) { return !axis.kind; });
    if (ends.input) {
      visit(*ends.input, untransformed, 0, false);
      return;
    }
    for (const Distribution& placement : placements_) {
      visit(placement, untransformed, 0, false);
    }
    if (ends.output) {
      visit(*ends.output, untransformed, 0, true);
    }
  }

  double cost() const { return least_; }
  const Route& route() const { return best_; }

private:
  /// From the innermost axis outwards, but that the real one comes before all the complex ones.
  std::vector<std::size_t> transform_what_is_whole(const Distribution& here, Done& done) const {
    std::vector<std::size_t> axes;
    const std::optional<std::size_t> real = problem_->real_axis();
    const auto take = [&](std::size_t axis) {
      const bool waits = problem_->axes[axis].kind == Kind::Forward && real && !done[*real];
      if (!done[axis] && here.keeps_whole(axis) && !waits) {
        axes.push_back(axis);
        done[axis] = true;
      }
    };
    if (real) {
      take(*real);
    }
    std::ranges::for_each(std::views::reverse(problem_->input.order), take);
    return axes;
  }

  double share(const Distribution& distribution, const Done& done) const {
    Index shape{};
    for (std::size_t axis = 0; axis < most_axes; ++axis) {
      shape[axis] = done[axis] ? problem_->axes[axis].modes : problem_->axes[axis].length;
    }
    const std::optional<std::size_t> real = problem_->real_axis();
    return static_cast<double>(distribution.largest_share(shape)) *
           (real && !done[*real] ? 0.5 : 1);
  }

  /// The input's weighs most, so that of two mirrored routes the one from the outer axes wins.
  double awkwardness(const Distribution& distribution) const {
    double depth = 0;
    const auto order = std::span(problem_->input.order).last(problem_->rank);
    for (const std::size_t axis : distribution.axes()) {
      depth += static_cast<double>(std::ranges::find(order, axis) - order.begin());
    }
    return 1 + inner_axis_penalty * depth * (route_.empty() ? 4 : 1);
  }

  double move_cost(const Distribution& from, const Distribution& to, const Done& done) const {
    const double peers = from.group_size(to, ranks_) - 1;
    const double sent = std::max(share(from, done), share(to, done)) * peers / (peers + 1);
    return exchange_cost + peers * message_cost + sent * sending_cost;
  }

  /// A grid moves one dimension at a time, which is what keeps the groups small.
  bool is_a_step(const Distribution& from, const Distribution& to) const {
    if (from.has_boxes() || from.grid() != to.grid()) {
      return true;
    }
    const auto [own, other] = std::ranges::mismatch(from.axes(), to.axes());
    return own != from.axes().end() && std::equal(own + 1, from.axes().end(), other + 1);
  }

  void visit(const Distribution& here, Done done, double cost, bool is_the_end) {
    const double elements = share(here, done);
    Stop stop{here, transform_what_is_whole(here, done)};
    cost +=
        elements * (1 + transform_cost * static_cast<double>(stop.axes.size())) * awkwardness(here);
    if (cost >= least_ || (stop.axes.empty() && !route_.empty() && !is_the_end)) {
      return;
    }
    route_.push_back(std::move(stop));
    const bool is_complete = std::ranges::count(done, false) == 0;
    if (is_complete && (!ends_->output || here == *ends_->output)) {
      least_ = cost;
      best_ = route_;
    } else if (!is_the_end) {
      go_on(here, done, cost);
    }
    route_.pop_back();
  }

  void go_on(const Distribution& here, const Done& done, double cost) {
    for (const Distribution& next : placements_) {
      if (is_a_step(here, next)) {
        visit(next, done, cost + move_cost(here, next, done), false);
      }
    }
    if (ends_->output) {
      visit(*ends_->output, done, cost + move_cost(here, *ends_->output, done), true);
    }
  }

  const Problem* problem_;
  const Ends* ends_;
  int ranks_;
  std::vector<Distribution> placements_;
  Route route_;
  Route best_;
  double least_ = INFINITY;
};

bool is_same(const Route& a, const Route& b) {
  return std::ranges::equal(a, b, {}, &Stop::distribution, &Stop::distribution);
}

} // namespace

std::vector<Route> routes(const Problem& problem, const Ends& ends, int ranks) {
  std::vector<Grid> grids;
  for (const auto& end : {ends.input, ends.output}) {
    if (end && !end->has_boxes() && end->grid().size() < problem.rank) {
      grids.push_back(end->grid());
    }
  }
  add_grids(grids, {}, ranks, problem.rank - 1);

  std::multimap<double, Route> ranking;
  for (const Grid& grid : grids) {
    const Search search(problem, ends, ranks, grid);
    ranking.emplace(search.cost(), search.route());
  }
  std::vector<Route> best;
  for (const auto& [cost, route] : ranking) {
    const bool is_new = std::ranges::none_of(best, std::bind_front(is_same, std::cref(route)));
    if (is_new && best.size() < most_routes && cost <= worth_timing * ranking.begin()->first) {
      best.push_back(route);
    }
  }
  return best;
}

Route in_tiles(const Route& route, const Problem& problem) {
  const std::size_t innermost = problem.input.order.back();
  const auto tile_bytes = [&](const std::vector<std::size_t>& axes) {
    double total = bytes(problem.output_type());
    for (const std::size_t axis : axes) {
      total *= static_cast<double>(problem.axes[axis].all_modes());
    }
    const std::int64_t neighbours = std::min(usual_run, problem.axes[innermost].length);
    return total * static_cast<double>(std::ranges::count(axes, innermost) == 0 ? neighbours : 1);
  };
  Route longer;
  for (const Stop& stop : route) {
    longer.push_back({stop.distribution});
    for (const std::size_t axis : stop.axes) {
      std::vector<std::size_t>& axes = longer.back().axes;
      axes.push_back(axis);
      if (axes.size() > 1 && problem.axes[axis].length > 1 &&
          tile_bytes(axes) > largest_tile_bytes) {
        axes.pop_back();
        longer.push_back({stop.distribution, {axis}});
      }
    }
  }
  return longer;
}

} // namespace weir::fft::distributed
