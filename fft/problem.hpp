// What a plan computes: transforms along some dimensions of strided arrays.
#pragma once

#include "ir/type.hpp"
#include "transforms/dft/kind.hpp"

#include <optional>
#include <string>
#include <vector>

namespace weir::fft {

using transforms::dft::Kind;

struct Dimension {
  /// Of the real side, where a transform has a real and a complex one.
  std::int64_t length = 1;
  /// In reals, so 2 between neighbours in an interleaved complex array. They may be negative.
  std::int64_t input_stride = 0;
  std::int64_t output_stride = 0;
  /// None for a dimension of the batch.
  std::optional<Kind> kind{};

  bool operator==(const Dimension&) const = default;
};

/// The kinds are all Forward, but for at most one RealForward; or likewise backward; or all from
/// Dct1 on. At least one dimension has a kind.
struct Problem {
  ir::Type precision = ir::Type::Float64; // or Float32
  std::vector<Dimension> dimensions{};
  /// Whether the imaginary parts of a complex side have an array of their own, with the same
  /// strides. Otherwise each follows its real part.
  bool split_input = false;
  bool split_output = false;
  /// Whether the output starts where the input does, with any strides. Otherwise they share
  /// nothing.
  bool in_place = false;
  /// Multiplies the result.
  double scale = 1;
  /// Weighs the ends of cosine and sine transforms as scipy.fft's `orthogonalize` does.
  bool orthogonal = false;

  bool operator==(const Problem&) const = default;
};

bool reads_reals(const Problem& problem);
bool writes_reals(const Problem& problem);

/// The part of `validate` that concerns the length of one axis.
void check_length(const Dimension& dimension, std::size_t axis);
/// Throws InputError, naming the cause, unless a plan can be made. A batch may be empty.
void validate(const Problem& problem);

/// One line, which differs for any two problems.
std::string to_string(const Problem& problem);

} // namespace weir::fft
