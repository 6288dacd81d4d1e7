#include "fft/problem.hpp"

#include "driver/overlap.hpp"
#include "fft/problem_text.hpp"
#include "fft/refuse.hpp"
#include "fft/sides.hpp"
#include "ir/limits.hpp"

#include <algorithm>
#include <cmath>

namespace weir::fft {
namespace {

namespace dft = transforms::dft;

bool any_kind(const Problem& problem, bool (*test)(Kind)) {
  return std::ranges::any_of(problem.dimensions, [&](const Dimension& dimension) {
    return dimension.kind && test(*dimension.kind);
  });
}

bool is_half_complex(Kind kind) {
  return kind == Kind::RealForward || kind == Kind::RealBackward;
}

/// Kinds go together where this is the same.
Kind family_of(Kind kind) {
  if (is_half_complex(kind)) {
    return kind == Kind::RealForward ? Kind::Forward : Kind::Backward;
  }
  return std::min(kind, Kind::Dct1);
}

void check_kinds(const Problem& problem) {
  std::optional<Kind> before;
  bool has_real_axis = false;
  for (const Dimension& dimension : problem.dimensions) {
    if (!dimension.kind) {
      continue;
    }
    const Kind kind = *dimension.kind;
    if (before && family_of(*before) != family_of(kind)) {
      refuse("one plan cannot mix the kinds {} and {}", name(*before), name(kind));
    }
    if (has_real_axis && is_half_complex(kind)) {
      refuse("only one axis may have the kind {}", name(kind));
    }
    before = kind;
    has_real_axis = has_real_axis || is_half_complex(kind);
  }
  if (!before) {
    refuse("a plan needs at least one axis to transform");
  }
}

void check_size(const Side& side, std::string_view which) {
  if (!driver::reach_of(view_of(side))) {
    refuse("the size of the {} overflows: its lengths and strides reach past any memory", which);
  }
}

Side side_of(const Problem& problem, std::int64_t (*length_of)(Kind, std::int64_t),
             std::int64_t Dimension::* stride, bool is_interleaved) {
  Side side{problem.precision};
  side.shape.reserve(problem.dimensions.size() + 1);
  side.strides.reserve(problem.dimensions.size() + 1);
  for (const Dimension& dimension : problem.dimensions) {
    side.shape.push_back(length_of(dimension.kind.value_or(Kind::Forward), dimension.length));
    side.strides.push_back(dimension.*stride);
  }
  if (is_interleaved) {
    side.shape.push_back(2);
    side.strides.push_back(1);
  }
  return side;
}

} // namespace

bool reads_reals(const Problem& problem) {
  return any_kind(problem, dft::reads_reals);
}

bool writes_reals(const Problem& problem) {
  return any_kind(problem, dft::writes_reals);
}

Side input_side(const Problem& problem) {
  return side_of(problem, dft::input_length, &Dimension::input_stride,
                 !reads_reals(problem) && !problem.split_input);
}

Side output_side(const Problem& problem) {
  return side_of(problem, dft::output_length, &Dimension::output_stride,
                 !writes_reals(problem) && !problem.split_output);
}

void check_length(const Dimension& dimension, std::size_t axis) {
  const std::int64_t length = dimension.length;
  if (length < 0) {
    refuse("axis {} has the negative length {}", axis, length);
  }
  if (dimension.kind && length == 0) {
    refuse("axis {} has length 0, and a transform needs at least 1 point", axis);
  }
  if (dimension.kind == Kind::Dct1 && length == 1) {
    refuse("axis {} has length 1, and a DCT-I needs at least 2 points", axis);
  }
  if (dimension.kind && length > ir::limits::transform_length) {
    refuse("axis {} has length {}, and the longest transform has {} points", axis, length,
           ir::limits::transform_length);
  }
}

void validate(const Problem& problem) {
  if (!ir::is_float(problem.precision)) {
    refuse("a transform computes in float32 or float64, not {}", ir::name(problem.precision));
  }
  if (problem.dimensions.size() > ir::limits::rank) {
    refuse("the rank is {}, and the limit is {}", problem.dimensions.size(), ir::limits::rank);
  }
  for (std::size_t axis = 0; axis < problem.dimensions.size(); ++axis) {
    check_length(problem.dimensions[axis], axis);
  }
  check_kinds(problem);
  if (problem.split_input && reads_reals(problem)) {
    refuse("the input is real, so it has no imaginary parts to keep apart");
  }
  if (problem.split_output && writes_reals(problem)) {
    refuse("the output is real, so it has no imaginary parts to keep apart");
  }
  if (!std::isfinite(problem.scale)) {
    refuse("the scale {} is not finite", problem.scale);
  }
  check_size(input_side(problem), "input");
  const Side output = output_side(problem);
  check_size(output, "output");
  if (driver::repeats_elements(view_of(output))) {
    refuse("the output's strides make its elements overlap each other");
  }
}

} // namespace weir::fft
