// One piece of work that the contenders are given: dense arrays, out of place.
#pragma once

#include "fft/plan.hpp"

#include <string_view>

namespace weir::bench {

enum class Operation : std::uint8_t {
  Forward,
  Backward,
  RealForward,
  RealBackward,
  Cosine,      // DCT-II
  Convolution, // ifft(fft(x) * h), along one axis
};

using Lengths = std::vector<std::int64_t>;

struct Case {
  Operation operation = Operation::Forward;
  /// Outermost first, and of the real side if there is one.
  Lengths lengths{};
  std::int64_t batch = 1;
  ir::Type precision = ir::Type::Float64;

  bool is_single() const { return precision == ir::Type::Float32; }
  /// Of one transform.
  std::int64_t points() const;
  /// Of the whole batch.
  std::size_t input_reals() const;
  std::size_t output_reals() const;
  std::size_t input_bytes() const { return input_reals() * ir::bytes(precision); }
  std::size_t output_bytes() const { return output_reals() * ir::bytes(precision); }
  /// 5 N log2 N for a complex transform, and half of that for a real one.
  double gflop() const;
};

/// "c2c"
std::string_view name_of(Operation operation);
/// "f64"
std::string_view short_name(ir::Type precision);
/// "c2c:1024x8:f64" is a batch of eight, and "r2c:128,128,128:f32" has three dimensions.
std::string name_of(const Case& tested);

/// "128,128" or "2^20". Throws InputError.
Lengths parse_lengths(const std::string& text);
/// The case with this name, or one for each precision if the name has none. Throws InputError.
std::vector<Case> parse_cases(const std::string& name);

/// Of any case but a convolution.
fft::Problem problem_of(const Case& tested);

} // namespace weir::bench
