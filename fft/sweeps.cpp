#include "fft/sweeps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace weir::fft {
namespace {

/// Smaller slices might leave too few lines for the lanes, and fewer might leave threads idle.
constexpr std::int64_t least_slice_points = 4096;
constexpr std::int64_t fewest_slices = 8;
/// So many lines fill the lanes well enough for their stride to decide.
constexpr std::int64_t enough_lines = 4;

/// The data as it lies between two sweeps.
struct Array {
  Place place;
  bool is_split;
  bool is_real;
  std::vector<std::int64_t> shape{};
  std::vector<std::int64_t> strides{};
};

Array array_of(const Problem& problem, Place place) {
  const bool is_input = place == Place::Input;
  Array array{place, is_input ? problem.split_input : problem.split_output,
              is_input ? reads_reals(problem) : writes_reals(problem)};
  for (const auto& [length, input_stride, output_stride, kind] : problem.dimensions) {
    array.shape.push_back(
        (is_input ? dft::input_length : dft::output_length)(kind.value_or(Kind::Forward), length));
    array.strides.push_back(is_input ? input_stride : output_stride);
  }
  return array;
}

/// Nearest first.
std::vector<std::size_t> by_stride(const Array& array) {
  std::vector<std::size_t> order(array.shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t d) {
    return std::pair{array.shape[d] == 1 ? 0 : std::abs(array.strides[d]), order.size() - d};
  });
  return order;
}

/// Dense and interleaved, with its dimensions in the model's order.
Array scratch_like(const Array& model, std::int64_t& reals) {
  Array array{Place::Scratch, false, model.is_real, model.shape, model.strides};
  reals = model.is_real ? 1 : 2;
  for (const std::size_t d : by_stride(model)) {
    array.strides[d] = reals;
    reals *= array.shape[d];
  }
  return array;
}

bool has_disjoint_elements(const Array& array) {
  std::int64_t reach = array.is_real || array.is_split ? 1 : 2;
  return std::ranges::all_of(by_stride(array), [&](std::size_t d) {
    const bool is_clear = array.shape[d] == 1 || std::abs(array.strides[d]) >= reach;
    reach += std::abs(array.strides[d]) * (array.shape[d] - 1);
    return is_clear;
  });
}

/// Whether each line of the output takes the place of its own line of the input, and no other.
bool lines_coincide(const Problem& problem, const Array& in, const Array& out) {
  for (std::size_t d = 0; d < in.shape.size(); ++d) {
    const std::optional<Kind> kind = problem.dimensions[d].kind;
    const bool is_same = kind == Kind::RealForward    ? in.strides[d] == 1 && out.strides[d] == 2
                         : kind == Kind::RealBackward ? in.strides[d] == 2 && out.strides[d] == 1
                                                      : in.strides[d] == out.strides[d];
    if (!is_same && problem.dimensions[d].length > 1) {
      return false;
    }
  }
  return in.is_split == out.is_split && (in.is_real == out.is_real || has_disjoint_elements(in));
}

/// Every dimension but its own and that of the slices is its batch, merged where they can be.
Sweep sweep_of(std::optional<std::size_t> dimension, const dft::Transform& transform,
               const Array& from, const Array& to, std::optional<std::size_t> sliced) {
  const auto end_of = [&](const Array& array) {
    return End{array.place,
               array.is_split,
               dimension ? array.strides[*dimension] : 0,
               {},
               sliced ? array.strides[*sliced] : 0};
  };
  Sweep sweep{dimension, transform, {}, end_of(from), end_of(to)};
  std::vector<Dimension> batch;
  for (const std::size_t d : by_stride(to)) {
    if (d == dimension || d == sliced || to.shape[d] == 1) {
      continue;
    }
    Dimension* inner = batch.empty() ? nullptr : &batch.back();
    if (inner != nullptr && from.strides[d] == inner->input_stride * inner->length &&
        to.strides[d] == inner->output_stride * inner->length) {
      inner->length *= to.shape[d];
    } else {
      batch.push_back({to.shape[d], from.strides[d], to.strides[d]});
    }
  }
  batch.resize(std::max<std::size_t>(batch.size(), 1));
  const auto fills_lanes = [](const Dimension& d) { return d.length >= enough_lines; };
  if (const auto best = std::ranges::find_if(batch, fills_lanes); best != batch.end()) {
    std::rotate(batch.begin(), best, best + 1);
  }
  for (const Dimension& d : std::views::reverse(batch)) {
    sweep.batch.push_back(d.length);
    sweep.from.strides.push_back(d.input_stride);
    sweep.to.strides.push_back(d.output_stride);
  }
  return sweep;
}

/// Nearest first, but from reals first and to reals last.
std::vector<std::size_t> transformed_dimensions(const Problem& problem, const Array& out) {
  std::vector<std::size_t> order = by_stride(out);
  std::erase_if(order, [&](std::size_t d) { return !problem.dimensions[d].kind; });
  const auto real = std::ranges::find_if(order, [&](std::size_t d) {
    return problem.dimensions[d].kind == Kind::RealForward ||
           problem.dimensions[d].kind == Kind::RealBackward;
  });
  if (real != order.end()) {
    std::rotate(order.begin(), real, real + 1);
    if (out.is_real) {
      std::ranges::reverse(order);
    }
  }
  return order;
}

/// The outermost dimension, if two sweeps or more can go slice by slice along it.
std::optional<std::size_t> sliced_dimension(const Array& out, std::span<const std::size_t> order) {
  const std::size_t outermost = by_stride(out).back();
  const auto position = std::ranges::find(order, outermost) - order.begin();
  const bool shares = std::max(position, std::ssize(order) - 1 - position) >= 2;
  const std::int64_t points =
      std::reduce(out.shape.begin(), out.shape.end(), std::int64_t{1}, std::multiplies{});
  const std::int64_t slices = out.shape[outermost];
  return shares && slices >= fewest_slices && points / slices >= least_slice_points
             ? std::optional(outermost)
             : std::nullopt;
}

} // namespace

Rounds rounds_of(const Problem& problem) {
  Array data = array_of(problem, Place::Input);
  const Array out = array_of(problem, Place::Output);
  Rounds all;
  if (std::ranges::count(out.shape, 0) != 0) {
    return all;
  }
  const bool stays = problem.in_place && lines_coincide(problem, data, out);
  if (problem.in_place && !stays) {
    const Array copy = scratch_like(data, all.scratch_reals);
    const dft::Transform identity{data.is_real ? Kind::Hartley : Kind::Forward, 1};
    all.rounds.push_back({1, {sweep_of({}, identity, data, copy, {})}});
    data = copy;
  }

  const std::vector<std::size_t> order = transformed_dimensions(problem, out);
  const std::optional<std::size_t> sliced = sliced_dimension(out, order);
  bool is_open = false;
  for (const std::size_t d : order) {
    const Dimension& dimension = problem.dimensions[d];
    // A real output has no room for the complex numbers on the way to it.
    const bool is_on_the_way = out.is_real && !dft::writes_reals(*dimension.kind);
    const Array next = !is_on_the_way ? out : stays ? data : scratch_like(data, all.scratch_reals);
    const bool joins = sliced && d != sliced;
    if (!std::exchange(is_open, joins) || !joins) {
      all.rounds.push_back({joins ? next.shape[*sliced] : 1});
    }
    all.rounds.back().sweeps.push_back(
        sweep_of(d, {*dimension.kind, dimension.length, problem.orthogonal}, data, next,
                 joins ? sliced : std::nullopt));
    all.rounds.back().sweeps.back().is_apart =
        data.place != next.place && (!problem.in_place || !stays);
    data = next;
  }
  all.rounds.back().sweeps.back().scale = problem.scale;
  return all;
}

dft::Lines lines_of(const Sweep& sweep, ir::Type precision) {
  const auto has_rows = [&](const End& end) {
    return sweep.batch.back() == 1 || std::abs(end.point_stride) < std::abs(end.strides.back());
  };
  dft::Lines lines{.precision = precision,
                   .transform = sweep.transform,
                   .reads_rows = sweep.transform.length > 1 && has_rows(sweep.from),
                   .writes_rows = sweep.transform.length > 1 && has_rows(sweep.to),
                   .is_interleaved = !sweep.from.is_split && !sweep.to.is_split};
  for (const std::int64_t extent : sweep.batch) {
    lines.batch.push_back({ir::symbol(fmt::format("batch{}", lines.batch.size())), extent});
  }
  return lines;
}

Reach reach_of(const Problem& problem, Place place) {
  const Array array = array_of(problem, place);
  Reach reach{0, array.is_real || array.is_split ? 1 : 2};
  for (std::size_t d = 0; d < array.shape.size(); ++d) {
    (array.strides[d] < 0 ? reach.begin : reach.end) += array.strides[d] * (array.shape[d] - 1);
  }
  return reach;
}

} // namespace weir::fft
