#include "api/fftw/arguments.hpp"

#include "fft/refuse.hpp"

#include <array>

namespace weir::api::fftw {
namespace {

using fft::Dimension;
using fft::Kind;
using Dimensions = std::vector<Dimension>;

/// In the order of fftw_r2r_kind.
constexpr std::array real_kinds{Kind::ToHalfcomplex, Kind::FromHalfcomplex,
                                Kind::Hartley,       Kind::Dct1,
                                Kind::Dct3,          Kind::Dct2,
                                Kind::Dct4,          Kind::Dst1,
                                Kind::Dst3,          Kind::Dst2,
                                Kind::Dst4};

bool reads_complex(Family family) {
  return family == Family::Complex || family == Family::ComplexToReal;
}

bool writes_complex(Family family) {
  return family == Family::Complex || family == Family::RealToComplex;
}

std::int64_t product(std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  if (__builtin_mul_overflow(a, b, &result)) {
    fft::refuse("a stride overflows");
  }
  return result;
}

std::size_t checked_rank(int rank) {
  if (rank < 0) {
    fft::refuse("the rank {} is negative", rank);
  }
  return static_cast<std::size_t>(rank);
}

template <class Item>
const Item* present(const Item* list) {
  if (list == nullptr) {
    fft::refuse("a list is a null pointer");
  }
  return list;
}

/// The item of one of the caller's lists for this axis, counted from the outermost.
int item_of(const Transform& transform, const int* list, std::size_t rank, std::size_t axis) {
  return present(list)[transform.is_fortran ? rank - 1 - axis : axis];
}

Kind kind_of(const Transform& transform, std::size_t rank, std::size_t axis) {
  const bool is_last = axis + 1 == rank;
  switch (transform.family) {
  case Family::RealToComplex:
    return is_last ? Kind::RealForward : Kind::Forward;
  case Family::ComplexToReal:
    return is_last ? Kind::RealBackward : Kind::Backward;
  case Family::RealToReal:
    break;
  case Family::Complex:
    if (transform.sign != -1 && transform.sign != 1) {
      fft::refuse("the sign {} is neither -1 nor 1", transform.sign);
    }
    return transform.sign < 0 ? Kind::Forward : Kind::Backward;
  }
  const int kind = item_of(transform, transform.kinds, rank, axis);
  if (kind < 0 || kind >= std::ssize(real_kinds)) {
    fft::refuse("there is no r2r kind {}", kind);
  }
  return real_kinds[static_cast<std::size_t>(kind)];
}

/// From dimensions that have no kinds yet, and strides in the caller's elements.
fft::Problem assemble(const Transform& transform, Dimensions transformed, Dimensions batch) {
  for (std::size_t axis = 0; axis < transformed.size(); ++axis) {
    transformed[axis].kind = kind_of(transform, transformed.size(), axis);
  }
  if (transformed.empty()) { // a copy is a transform of length 1
    const bool is_real = transform.family == Family::RealToReal;
    transformed.push_back({.kind = is_real ? Kind::Hartley : kind_of(transform, 1, 0)});
  }
  std::erase_if(batch, [](const Dimension& dimension) { return dimension.length == 1; });
  batch.insert(batch.end(), transformed.begin(), transformed.end());

  const bool reads = reads_complex(transform.family);
  const bool writes = writes_complex(transform.family);
  for (Dimension& dimension : batch) {
    dimension.input_stride = product(dimension.input_stride, reads && !transform.is_split ? 2 : 1);
    dimension.output_stride =
        product(dimension.output_stride, writes && !transform.is_split ? 2 : 1);
  }
  return {.precision = transform.precision,
          .dimensions = std::move(batch),
          .split_input = reads && transform.is_split,
          .split_output = writes && transform.is_split};
}

/// The elements of a row that is not embedded. In place, a real one is padded to hold its spectrum.
std::int64_t row_length(const Transform& transform, bool is_complex, std::int64_t length) {
  if (reads_complex(transform.family) == writes_complex(transform.family)) {
    return length;
  }
  if (is_complex) {
    return length / 2 + 1;
  }
  return transform.arrays.input == transform.arrays.output ? 2 * (length / 2 + 1) : length;
}

void set_strides(const Transform& transform, const Embedding& embedding, bool is_complex,
                 std::int64_t Dimension::* member, Dimensions& dimensions) {
  const std::size_t rank = dimensions.size();
  std::int64_t stride = embedding.stride;
  for (std::size_t axis = rank; axis-- > 0;) {
    dimensions[axis].*member = stride;
    std::int64_t room = dimensions[axis].length;
    if (embedding.lengths != nullptr) {
      room = item_of(transform, embedding.lengths, rank, axis);
    } else if (axis + 1 == rank) {
      room = row_length(transform, is_complex, room);
    }
    stride = axis > 0 ? product(stride, room) : 0;
  }
}

template <class Integer>
Dimension dimension_at(const Iodim<Integer>* items, std::size_t index) {
  const Iodim<Integer>& item = present(items)[index];
  return {item.length, item.input_stride, item.output_stride};
}

Dimension dimension_at(const IodimColumns& columns, std::size_t index) {
  return {columns.length[index], columns.input_stride[index], columns.output_stride[index]};
}

Dimensions dimensions_of(const Iodims& given) {
  Dimensions dimensions;
  const std::size_t rank = checked_rank(given.rank);
  for (std::size_t index = 0; index < rank; ++index) {
    dimensions.push_back(
        std::visit([&](const auto& items) { return dimension_at(items, index); }, given.items));
  }
  return dimensions;
}

} // namespace

fft::Problem problem_of(const Transform& transform, const Many& many) {
  Dimensions dimensions;
  const std::size_t rank = checked_rank(many.rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    dimensions.push_back({item_of(transform, many.lengths, rank, axis)});
  }
  set_strides(transform, many.input, reads_complex(transform.family), &Dimension::input_stride,
              dimensions);
  set_strides(transform, many.output, writes_complex(transform.family), &Dimension::output_stride,
              dimensions);
  return assemble(transform, std::move(dimensions),
                  {{many.count, many.input.distance, many.output.distance}});
}

fft::Problem problem_of(const Transform& transform, const Guru& guru) {
  return assemble(transform, dimensions_of(guru.transformed), dimensions_of(guru.batch));
}

} // namespace weir::api::fftw
