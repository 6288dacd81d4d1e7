#include "fft/distributed/problem.hpp"

#include "driver/overlap.hpp"
#include "fft/refuse.hpp"
#include "transforms/dft/numbers.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

namespace weir::fft::distributed {
namespace {

template <class List>
void require_one_each(const List& list, std::size_t rank, std::string_view name) {
  if (!list.empty() && list.size() != rank) {
    refuse("{} needs an entry for each of the {} axes, but has {}", name, rank, list.size());
  }
}

void check_shape(const Integers& shape) {
  if (shape.size() < 2 || shape.size() > most_axes) {
    refuse("a distributed array has 2 to {} axes, but the shape ({}) has {}", most_axes,
           fmt::join(shape, ", "), shape.size());
  }
  if (std::ranges::min(shape) < 1) {
    refuse("the shape ({}) has a length below 1", fmt::join(shape, ", "));
  }
  if (!driver::reach_of({.type = ir::Type::Complex128, .shape = shape})) {
    refuse("the size of the shape ({}) overflows", fmt::join(shape, ", "));
  }
}

std::vector<std::size_t> axes_of(const Integers& given, std::size_t rank, std::string_view name) {
  std::vector<std::size_t> axes;
  const auto count = static_cast<std::int64_t>(rank);
  for (const std::int64_t axis : given) {
    if (axis < -count || axis >= count) {
      refuse("axis {} of {} is out of range for an array of rank {}", axis, name, rank);
    }
    axes.push_back(static_cast<std::size_t>((axis + count) % count));
    if (std::ranges::count(axes, axes.back()) > 1) {
      refuse("axis {} is repeated in {}, ({})", axes.back(), name, fmt::join(given, ", "));
    }
  }
  return axes;
}

Order order_of(const Integers& given, std::size_t rank, std::string_view side) {
  const std::string name = fmt::format("the {}'s order", side);
  require_one_each(given, rank, name);
  Order order{};
  std::iota(order.begin(), order.end(), 0);
  std::ranges::copy(axes_of(given, rank, name), order.begin());
  std::rotate(order.begin(), order.begin() + rank, order.end());
  return order;
}

/// As near to a cube as dealing out the prime factors gets.
std::vector<int> even_grid(int ranks, std::size_t dimensions) {
  std::vector<int> grid(dimensions, 1);
  const Integers factors = transforms::dft::prime_factors(ranks);
  std::for_each(factors.rbegin(), factors.rend(), [&](std::int64_t factor) {
    *std::ranges::min_element(grid) *= static_cast<int>(factor);
  });
  std::ranges::sort(grid, std::greater{});
  return grid;
}

std::vector<int> grid_of(const Integers& given, int ranks, std::string_view side) {
  const double places = std::accumulate(given.begin(), given.end(), 1.0, std::multiplies<double>{});
  if (std::ranges::min(given) < 1 || places != ranks) {
    refuse("the {}'s grid ({}) does not have one place for each of the {} ranks", side,
           fmt::join(given, ", "), ranks);
  }
  return {given.begin(), given.end()};
}

Box box_of(const LayoutRequest& given, const Index& shape, std::size_t rank,
           std::string_view side) {
  if (!given.grid.empty() || !given.axes.empty()) {
    refuse("the {} has a box, so it takes no grid and no axes", side);
  }
  if (given.begin.size() != rank || given.end.size() != rank) {
    refuse("the {}'s box needs a beginning and an end for each of the {} axes", side, rank);
  }
  Box box{{}, shape};
  std::ranges::copy(given.begin, box.begin.begin());
  std::ranges::copy(given.end, box.end.begin());
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (box.begin[axis] < 0 || box.begin[axis] > box.end[axis] || box.end[axis] > shape[axis]) {
      refuse("the {}'s box {} is no part of an array of shape ({})", side, to_string(box, rank),
             fmt::join(std::span(shape).first(rank), ", "));
    }
  }
  return box;
}

Layout layout_of(const LayoutRequest& given, const Index& shape, std::size_t rank, int ranks,
                 std::string_view side) {
  Layout layout{.axes = axes_of(given.axes, rank, fmt::format("the {}'s axes", side)),
                .order = order_of(given.order, rank, side)};
  if (!given.begin.empty() || !given.end.empty()) {
    layout.box = box_of(given, shape, rank, side);
  } else if (!given.grid.empty()) {
    layout.grid = grid_of(given.grid, ranks, side);
  } else if (!given.axes.empty()) {
    layout.grid = even_grid(ranks, given.axes.size());
  }
  if (layout.axes.empty()) {
    const auto outermost =
        std::span(layout.order).last(rank).first(std::min(rank, layout.grid.size()));
    layout.axes.assign(outermost.begin(), outermost.end());
  }
  if (layout.axes.size() != layout.grid.size()) {
    refuse("the {}'s grid ({}) needs an axis for each of its dimensions, but has {}", side,
           fmt::join(layout.grid, ", "), layout.axes.size());
  }
  return layout;
}

std::optional<Kind> kind_of(const std::string& word) {
  std::vector<std::string> words = kind_words();
  std::ranges::replace(words, std::string("c2r"), std::string("none"));
  if (std::ranges::count(words, word) == 0) {
    refuse("an axis has no kind '{}'; choose from {}", word, fmt::join(words, ", "));
  }
  return word == "none" ? std::nullopt : std::optional(kind_named(word));
}

void set_kinds(Problem& problem, const Request& request) {
  const std::vector<std::string>& words = request.kinds;
  if (words.size() != 1) {
    require_one_each(words, problem.rank, "the list of kinds");
  }
  for (std::size_t axis = 0; axis < problem.rank; ++axis) {
    problem.axes[axis].kind = words.empty() ? Kind::Forward : kind_of(words[axis % words.size()]);
  }
  if (words.empty() && !ir::is_complex(request.type)) {
    problem.axes[order_of(request.input.order, problem.rank, "input").back()].kind =
        Kind::RealForward;
  }
}

void check_kinds(const Problem& problem) {
  const auto count = [&](std::optional<Kind> kind) {
    return std::ranges::count(problem.axes, kind, &Axis::kind);
  };
  const std::string_view type = ir::name(problem.type);
  if (count(std::nullopt) != most_axes && !ir::is_float(ir::real_type(problem.type))) {
    refuse("a transform takes floats or complex numbers, not {}", type);
  }
  if (count(Kind::RealForward) > 1) {
    refuse("only one axis may have the kind r2c; the other periodic ones are c2c");
  }
  if (ir::is_complex(problem.type) && problem.real_axis()) {
    refuse("r2c takes float32 or float64, not {}", type);
  }
  if (!ir::is_complex(problem.type) && count(Kind::Forward) > 0 && !problem.real_axis()) {
    refuse("c2c takes complex numbers, not {}, unless another axis has the kind r2c", type);
  }
}

void complete(Axis& axis, std::size_t number, const Request& request) {
  check_length({.length = axis.length, .kind = axis.kind}, number);
  axis.modes = request.prune.empty() ? axis.all_modes() : axis.dealiased_modes();
  if (!request.modes.empty() && request.modes[number] != 0) {
    axis.modes = request.modes[number];
  }
  if (axis.modes < 1 || axis.modes > axis.all_modes()) {
    refuse("axis {} cannot keep {} of its {} modes", number, axis.modes, axis.all_modes());
  }
  if (!axis.kind && axis.modes != axis.length) {
    refuse("axis {} is not transformed, so it has no modes to drop", number);
  }
  axis.domain = request.domain.empty() ? natural_domain(axis) : request.domain[number];
  if (!std::isnormal(axis.domain) || axis.domain < 0) {
    refuse("the domain of axis {} must be a positive length, but is {}", number, axis.domain);
  }
}

template <class Member>
auto each(const Problem& problem, const Member& member) {
  std::array<std::decay_t<std::invoke_result_t<Member, const Axis&>>, most_axes> values{};
  std::ranges::transform(problem.axes, values.begin(), std::identity{}, member);
  return values;
}

std::string fact_of(const Layout& layout, std::size_t rank, std::string_view side) {
  const std::string parts =
      layout.box         ? "boxes"
      : layout.is_open() ? "no grid"
                         : fmt::format("the grid ({}) on the axes ({})",
                                       fmt::join(layout.grid, ", "), fmt::join(layout.axes, ", "));
  return fmt::format("the {} has {} and the order ({})", side, parts,
                     fmt::join(std::span(layout.order).last(rank), ", "));
}

} // namespace

Index Problem::input_shape() const {
  return each(*this, &Axis::length);
}

Index Problem::output_shape() const {
  return each(*this, &Axis::modes);
}

ir::Type Problem::output_type() const {
  return real_axis() ? ir::complex_type(type) : type;
}

std::optional<std::size_t> Problem::real_axis() const {
  const auto* found = std::ranges::find(axes, Kind::RealForward, &Axis::kind);
  return found == axes.end() ? std::nullopt : std::optional<std::size_t>(found - axes.begin());
}

Problem problem_of(const Request& request, int ranks) {
  check_shape(request.shape);
  Problem problem{.rank = request.shape.size(), .type = request.type, .norm = request.norm};
  require_one_each(request.modes, problem.rank, "the list of modes");
  require_one_each(request.domain, problem.rank, "the domain");
  if (!request.prune.empty() && request.prune != "2/3") {
    refuse("there is no rule '{}' to prune by; give \"2/3\", or the modes to keep", request.prune);
  }
  set_kinds(problem, request);
  check_kinds(problem);
  for (std::size_t axis = 0; axis < problem.rank; ++axis) {
    problem.axes[axis].length = request.shape[axis];
    complete(problem.axes[axis], axis, request);
  }
  problem.input = layout_of(request.input, problem.input_shape(), problem.rank, ranks, "input");
  problem.output = layout_of(request.output, problem.output_shape(), problem.rank, ranks, "output");
  return problem;
}

std::vector<std::string> facts_of(const Problem& problem) {
  const auto fact = [&](std::string_view subject, const auto& values) {
    return fmt::format("the {} ({})", subject,
                       fmt::join(std::span(values).first(problem.rank), ", "));
  };
  return {fact("shape is", problem.input_shape()),
          fmt::format("the type is {}", ir::name(problem.type)),
          fact("kinds are", each(problem, &kind_word)),
          fact("modes are", problem.output_shape()),
          fact("domain is", each(problem, &Axis::domain)),
          fmt::format("the norm is {}", name(problem.norm)),
          fact_of(problem.input, problem.rank, "input"),
          fact_of(problem.output, problem.rank, "output")};
}

std::string to_string(const Box& box, std::size_t rank) {
  std::vector<std::string> ranges(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    ranges[axis] = fmt::format("{}:{}", box.begin[axis], box.end[axis]);
  }
  return fmt::format("[{}]", fmt::join(ranges, ", "));
}

std::string_view kind_word(const Axis& axis) {
  return axis.kind ? word_for(*axis.kind) : "none";
}

} // namespace weir::fft::distributed
