#include "fft/request.hpp"

#include "driver/overlap.hpp"
#include "fft/refuse.hpp"
#include "ir/limits.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace weir::fft {
namespace {

namespace dft = transforms::dft;
using Extents = std::vector<std::int64_t>;

template <class Choice>
struct Word {
  std::string_view text;
  Choice choice;
};

constexpr auto kinds = std::to_array<Word<Kind>>({
    {"c2c", Kind::Forward},
    {"r2c", Kind::RealForward},
    {"c2r", Kind::RealBackward},
    {"dct1", Kind::Dct1},
    {"dct2", Kind::Dct2},
    {"dct3", Kind::Dct3},
    {"dct4", Kind::Dct4},
    {"dst1", Kind::Dst1},
    {"dst2", Kind::Dst2},
    {"dst3", Kind::Dst3},
    {"dst4", Kind::Dst4},
});
constexpr auto norms = std::to_array<Word<Norm>>(
    {{"backward", Norm::Backward}, {"ortho", Norm::Ortho}, {"forward", Norm::Forward}});
constexpr auto efforts =
    std::to_array<Word<Effort>>({{"estimate", Effort::Estimate}, {"measure", Effort::Measure}});
constexpr auto layouts = std::to_array<Word<Layout>>(
    {{"interleaved", Layout::Interleaved}, {"planar", Layout::Planar}, {"split", Layout::Split}});

std::vector<std::string> texts_of(const auto& words) {
  std::vector<std::string> texts;
  texts.reserve(words.size());
  for (const auto& word : words) {
    texts.emplace_back(word.text);
  }
  return texts;
}

template <class Choice, std::size_t Count>
Choice choose(const std::array<Word<Choice>, Count>& words, std::string_view what,
              std::string_view text) {
  const auto* found = std::ranges::find(words, text, &Word<Choice>::text);
  if (found == words.end()) {
    refuse("there is no {} '{}'; choose from {}", what, text, fmt::join(texts_of(words), ", "));
  }
  return found->choice;
}

template <class Choice, std::size_t Count>
std::string_view text_of(const std::array<Word<Choice>, Count>& words, Choice choice) {
  return std::ranges::find(words, choice, &Word<Choice>::choice)->text;
}

bool is_trigonometric(Kind kind) {
  return kind >= Kind::Dct1;
}

void check_type(const Request& request) {
  const std::string_view kind = word_for(request.kind);
  const std::string_view type = ir::name(request.type);
  if (is_trigonometric(request.kind)) {
    if (!ir::is_float(ir::real_type(request.type))) {
      refuse("{} takes floats or complex numbers, not {}", kind, type);
    }
  } else if (request.kind == Kind::RealForward) {
    if (!ir::is_float(request.type)) {
      refuse("r2c takes float32 or float64, not {}", type);
    }
  } else if (!ir::is_complex(request.type)) {
    refuse("{} takes complex64 or complex128, not {}", kind, type);
  }
}

void check_choices(const Request& request) {
  if (request.kind == Kind::RealForward && request.inverse) {
    refuse("the inverse of r2c is a kind of its own: ask for c2r");
  }
  if (request.kind != Kind::RealBackward && request.real_length) {
    refuse("only c2r takes a real length, and the kind is {}", word_for(request.kind));
  }
  if (std::ranges::any_of(request.shape, [](std::int64_t length) { return length < 0; })) {
    refuse("the shape ({}) has a negative length", fmt::join(request.shape, ", "));
  }
}

std::vector<std::size_t> axes_of(const Request& request) {
  const auto rank = std::ssize(request.shape);
  std::vector<std::size_t> axes;
  for (const std::int64_t given : request.axes) {
    if (given < -rank || given >= rank) {
      refuse("axis {} is out of range for an array of rank {}", given, rank);
    }
    const auto axis = static_cast<std::size_t>(given < 0 ? given + rank : given);
    if (std::ranges::count(axes, axis) > 0) {
      refuse("axis {} is repeated in ({})", axis, fmt::join(request.axes, ", "));
    }
    axes.push_back(axis);
  }
  if (axes.empty()) {
    refuse("the list of axes is empty");
  }
  return axes;
}

/// Up to a factor.
Kind inverse_of(Kind kind) {
  switch (kind) {
  case Kind::Forward:
    return Kind::Backward;
  case Kind::Dct2:
    return Kind::Dct3;
  case Kind::Dct3:
    return Kind::Dct2;
  case Kind::Dst2:
    return Kind::Dst3;
  case Kind::Dst3:
    return Kind::Dst2;
  default:
    return kind;
  }
}

std::int64_t real_length_of(const Request& request, std::size_t axis) {
  const std::int64_t points = request.shape[axis];
  if (points == 0 || points > ir::limits::transform_length) {
    return points; // which `validate` refuses
  }
  if (!request.real_length && points == 1) {
    refuse("axis {} has 1 point, so the real length would be 0; give the real length 1", axis);
  }
  const std::int64_t length = request.real_length.value_or(2 * (points - 1));
  if (length < 1 || length / 2 + 1 != points) {
    refuse("the real length {} does not match the {} points of axis {}, which fit {}", length,
           points, axis,
           points == 1 ? "1" : fmt::format("{} or {}", 2 * points - 2, 2 * points - 1));
  }
  return length;
}

/// With no strides yet.
std::vector<Dimension> dimensions_of(const Request& request) {
  std::vector<Dimension> dimensions;
  dimensions.reserve(request.shape.size() + 1);
  for (const std::int64_t length : request.shape) {
    dimensions.push_back({.length = length});
  }
  const std::vector<std::size_t> axes = axes_of(request);
  const Kind last = request.inverse ? inverse_of(request.kind) : request.kind;
  const Kind others = last == Kind::RealForward    ? Kind::Forward
                      : last == Kind::RealBackward ? Kind::Backward
                                                   : last;
  for (const std::size_t axis : axes) {
    dimensions[axis].kind = axis == axes.back() ? last : others;
  }
  if (last == Kind::RealBackward) {
    dimensions[axes.back()].length = real_length_of(request, axes.back());
  }
  return dimensions;
}

/// What a transform and then its inverse multiply by.
long double gain_of(Kind kind, long double length) {
  if (kind == Kind::Dct1 || kind == Kind::Dst1) {
    return 2 * (kind == Kind::Dct1 ? length - 1 : length + 1);
  }
  return is_trigonometric(kind) ? 2 * length : length;
}

double scale_of(const Request& request, const std::vector<Dimension>& dimensions) {
  long double gain = 1;
  for (const Dimension& dimension : dimensions) {
    gain *= dimension.kind ? gain_of(*dimension.kind, dimension.length) : 1;
  }
  if (request.norm == Norm::Ortho) {
    return static_cast<double>(1 / std::sqrt(gain));
  }
  const bool goes_back = request.inverse || request.kind == Kind::RealBackward;
  return goes_back == (request.norm == Norm::Backward) ? static_cast<double>(1 / gain) : 1;
}

Extents output_shape(const std::vector<Dimension>& dimensions) {
  Extents shape;
  shape.reserve(dimensions.size());
  for (const Dimension& dimension : dimensions) {
    shape.push_back(dft::output_length(dimension.kind.value_or(Kind::Forward), dimension.length));
  }
  return shape;
}

ir::Type output_type(const Request& request) {
  if (request.kind == Kind::RealForward) {
    return ir::complex_type(request.type);
  }
  return request.kind == Kind::RealBackward ? ir::real_type(request.type) : request.type;
}

Operand operand_of(const Request& request, const Storage& storage, ir::Type type, Extents shape,
                   std::string_view which) {
  if (storage.layout != Layout::Interleaved) {
    if (!ir::is_complex(type) || is_trigonometric(request.kind)) {
      refuse("the {} of {} cannot be {}", which, word_for(request.kind),
             text_of(layouts, storage.layout));
    }
    type = ir::real_type(type);
  }
  if (storage.layout == Layout::Planar) {
    shape.insert(shape.begin(), 2);
  }
  if (!storage.strides.empty() && storage.strides.size() != shape.size()) {
    refuse("the {} is {}, so it needs {} strides, not {}", which, driver::describe(type, shape),
           shape.size(), storage.strides.size());
  }
  const driver::View view{.type = type, .shape = shape, .strides = storage.strides};
  if (!driver::reach_of(view)) {
    refuse("the size of the {}, {}, overflows: its lengths and strides reach past any memory",
           which, driver::describe(type, shape));
  }
  Extents strides = driver::strides_of(view);
  return {storage.layout, type, std::move(shape), std::move(strides)};
}

/// In reals. A stride that is never taken is 0, so that it does not tell problems apart.
std::int64_t stride_of(const Operand& operand, std::size_t axis) {
  axis += operand.layout == Layout::Planar ? 1 : 0;
  return operand.shape[axis] > 1 ? operand.strides[axis] * (ir::is_complex(operand.type) ? 2 : 1)
                                 : 0;
}

} // namespace

Translation translate(const Request& request) {
  check_type(request);
  check_choices(request);
  std::vector<Dimension> dimensions = dimensions_of(request);
  Operand input = operand_of(request, request.input, request.type, request.shape, "input");
  Operand output =
      operand_of(request, request.output, output_type(request), output_shape(dimensions), "output");
  for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
    dimensions[axis].input_stride = stride_of(input, axis);
    dimensions[axis].output_stride = stride_of(output, axis);
  }
  if (is_trigonometric(request.kind) && ir::is_complex(request.type)) {
    dimensions.push_back({2, 1, 1}); // each part by itself
  }
  Problem problem{.precision = ir::real_type(request.type),
                  .dimensions = std::move(dimensions),
                  .split_input = input.layout != Layout::Interleaved,
                  .split_output = output.layout != Layout::Interleaved,
                  .in_place = request.in_place,
                  .orthogonal = is_trigonometric(request.kind) && request.norm == Norm::Ortho};
  problem.scale = scale_of(request, problem.dimensions);
  validate(problem);
  if (output.layout == Layout::Planar && driver::repeats_elements(view_of(output))) {
    refuse("the output's strides make its two planes overlap");
  }
  if (request.in_place && input.layout == Layout::Planar && output.layout == Layout::Planar &&
      input.strides[0] != output.strides[0]) {
    refuse("in place, the planes of the output must be as far apart as the input's, {}, not {}",
           input.strides[0], output.strides[0]);
  }
  return {std::move(problem), std::move(input), std::move(output)};
}

ir::Type working_type(ir::Type given, Kind kind) {
  const ir::Type inexact = ir::is_float(ir::real_type(given)) ? given : ir::Type::Float64;
  return dft::reads_reals(kind) ? inexact : ir::complex_type(inexact);
}

std::vector<std::string> kind_words() {
  return texts_of(kinds);
}

std::vector<std::string> norm_words() {
  return texts_of(norms);
}

std::vector<std::string> effort_words() {
  return texts_of(efforts);
}

Kind kind_named(std::string_view word) {
  return choose(kinds, "kind", word);
}

Norm norm_named(std::string_view word) {
  return choose(norms, "norm", word);
}

Effort effort_named(std::string_view word) {
  return choose(efforts, "effort", word);
}

Layout layout_named(std::string_view word) {
  return choose(layouts, "layout", word);
}

std::string_view word_for(Kind kind) {
  return text_of(kinds, kind);
}

std::string_view name(Norm norm) {
  return text_of(norms, norm);
}

std::string_view name(Effort effort) {
  return text_of(efforts, effort);
}

} // namespace weir::fft
