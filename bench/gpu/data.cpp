#include "bench/gpu/data.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace weir::bench {
namespace {

template <class Real>
double relative_error_of(const Real* actual, std::span<const double> expected) {
  double largest = 0;
  double squares = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double difference = std::abs(actual[i] - expected[i]);
    if (std::isnan(difference)) {
      return difference;
    }
    largest = std::max(largest, difference);
    squares += expected[i] * expected[i];
  }
  return largest / std::sqrt(squares / static_cast<double>(expected.size()));
}

bool is_single(weir_type type) {
  return type != widened(type);
}

std::size_t parts(weir_type type) {
  return widened(type) == WEIR_COMPLEX128 ? 2 : 1;
}

} // namespace

std::size_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
}

std::size_t element_bytes(weir_type type) {
  return parts(type) * (is_single(type) ? sizeof(float) : sizeof(double));
}

std::size_t real_count(weir_type type, const Shape& shape) {
  return parts(type) * element_count(shape);
}

weir_type widened(weir_type type) {
  return type == WEIR_FLOAT32 || type == WEIR_FLOAT64 ? WEIR_FLOAT64 : WEIR_COMPLEX128;
}

View view_of(void* reals, weir_type type, const Shape& shape) {
  switch (type) {
  case WEIR_FLOAT32:
    return view(static_cast<float*>(reals), shape);
  case WEIR_FLOAT64:
    return view(static_cast<double*>(reals), shape);
  case WEIR_COMPLEX64:
    return view(static_cast<std::complex<float>*>(reals), shape);
  default:
    return view(static_cast<std::complex<double>*>(reals), shape);
  }
}

RandomReals::RandomReals(std::size_t count) : doubles_(count) {
  std::mt19937_64 generator(1);
  std::ranges::generate(doubles_, [&] {
    return static_cast<double>(static_cast<std::int64_t>(generator())) * 0x1p-63;
  });
  floats_.assign(doubles_.begin(), doubles_.end());
}

void* RandomReals::from(std::size_t start, weir_type type) {
  return is_single(type) ? static_cast<void*>(&floats_.at(start)) : &doubles_.at(start);
}

double relative_error(const Array& on_host, std::span<const double> expected) {
  const void* actual = on_host.c_view().data;
  return is_single(on_host.type())
             ? relative_error_of(static_cast<const float*>(actual), expected)
             : relative_error_of(static_cast<const double*>(actual), expected);
}

} // namespace weir::bench
