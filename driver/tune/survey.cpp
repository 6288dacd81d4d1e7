#include "driver/tune/survey.hpp"

#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::driver::tuning {
namespace {

constexpr std::int64_t guessed_trips = 32;

} // namespace

struct Survey::Place {
  /// The sizes, and a typical value of each index whose range they give.
  ir::Substitution values;
  std::vector<std::string> loops{};
  double runs = 1;
};

Survey::Survey(const ir::Program& program, const ir::Substitution& sizes) : sizes_(sizes) {
  total_ = walk(program.body, {sizes});
}

std::optional<double> Survey::share(std::string_view name) const {
  const auto found = work_.find(name);
  if (found == work_.end()) {
    return std::nullopt;
  }
  return found->second / std::max(total_, 1.0);
}

std::int64_t Survey::trips(std::string_view loop) const {
  const auto found = trips_.find(loop);
  return found == trips_.end() ? guessed_trips : found->second;
}

double Survey::walk(const ir::Block& block, Place place) {
  for (const ir::Container& local : block.locals) {
    depths_[local.name] = place.loops.size();
  }
  const double runs = place.runs;
  double work = 0;
  for (const ir::Node& node : block.nodes) {
    place.runs = ir::repeats_on_data(node) ? runs * guessed_trips : runs;
    if (const auto* loop = node.as<ir::Loop>()) {
      work += walk(*loop, place);
    } else if (const auto* branch = node.as<ir::If>()) {
      const std::optional<std::int64_t> is_taken =
          substitute(branch->condition, sizes_).as_integer();
      work += count(node, place);
      place.runs = is_taken == 0 ? 0 : runs;
      work += walk(branch->then, place);
      place.runs = is_taken == 1 ? 0 : runs;
      work += walk(branch->otherwise, place);
    } else {
      work += count(node, place);
      for (const ir::Block* inner : ir::blocks(node)) {
        work += walk(*inner, place);
      }
    }
  }
  return work;
}

double Survey::walk(const ir::Loop& loop, Place place) {
  const std::optional<std::int64_t> begin = substitute(loop.begin, place.values).as_integer();
  const std::optional<std::int64_t> end = substitute(loop.end, place.values).as_integer();
  std::int64_t trips = guessed_trips;
  if (begin && end) {
    // A range that is empty in the middle of the loops around it may not be so elsewhere.
    trips = std::max<std::int64_t>((*end - *begin - 1) / loop.step + 1, 1);
    place.values[loop.index] = *begin + (trips - 1) / 2 * loop.step;
  }
  trips_[loop.index] = trips;
  place.loops.push_back(loop.index);
  place.runs *= static_cast<double>(trips);
  const double work = walk(loop.body, std::move(place));
  work_[loop.index] = work;
  return work;
}

double Survey::count(const ir::Node& node, const Place& place) {
  double work = 0;
  std::set<std::string> containers;
  for (const ir::Expr& whole : ir::expressions(node)) {
    for_each(whole, [&](const ir::Expr& part) {
      work += part.is_pure() ? 0 : place.runs;
      if (part.op() == ir::Op::Memlet) {
        containers.insert(part.name());
      }
    });
  }
  for (const std::string& container : containers) {
    work_[container] += work;
  }
  for (const ir::Expr& target : ir::targets(node)) {
    double updates = 1;
    for (const std::string& loop : std::span(place.loops).subspan(depths_[target.name()])) {
      const bool comes_back =
          !mentions(target, loop) || !std::ranges::all_of(target.operands(), &ir::Expr::is_pure);
      updates *= comes_back ? static_cast<double>(trips(loop)) : 1;
    }
    longest_sum_ = std::max(longest_sum_, updates);
  }
  return work;
}

} // namespace weir::driver::tuning
