// The arguments of FFTW's planners, and the problems that they describe.
#pragma once

#include "fft/plan.hpp"

#include <cstddef>

namespace weir::api::fftw {

enum class Family : std::uint8_t { Complex, RealToComplex, ComplexToReal, RealToReal };

/// All of a planner's arguments but the lengths and strides.
struct Transform {
  ir::Type precision = ir::Type::Float64;
  Family family = Family::Complex;
  fft::Arrays arrays{};
  unsigned flags = 0;
  int sign = -1;
  const int* kinds = nullptr; // for RealToReal
  /// Whether the complex sides are split, and their strides count reals.
  bool is_split = false;
  /// Whether `kinds`, and the lists of a Many, begin with the innermost dimension.
  bool is_fortran = false;
};

/// One side in the advanced interface.
struct Embedding {
  const int* lengths = nullptr;
  int stride = 1;
  int distance = 0;
};

/// The advanced interface. With the defaults, the basic one.
struct Many {
  int rank = 0;
  const int* lengths = nullptr;
  int count = 1;
  Embedding input{};
  Embedding output{};
};

template <class Integer>
struct Iodim {
  Integer length;
  Integer input_stride;
  Integer output_stride;
};

/// Fortran passes an array for each member.
using IodimColumns = Iodim<const int*>;

struct Iodims {
  int rank = 0;
  std::variant<const Iodim<int>*, const Iodim<std::ptrdiff_t>*, IodimColumns> items;
};

struct Guru {
  Iodims transformed;
  Iodims batch;
};

/// These throw InputError. The problem has yet to be validated, and to be placed by its arrays.
fft::Problem problem_of(const Transform& transform, const Many& many);
fft::Problem problem_of(const Transform& transform, const Guru& guru);

} // namespace weir::api::fftw
