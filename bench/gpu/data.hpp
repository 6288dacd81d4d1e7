// Random arrays of any floating type, and how far a result is from the right one.
#pragma once

#include <weir/weir.hpp>

#include <span>

namespace weir::bench {

using Shape = std::vector<std::int64_t>;

std::size_t element_count(const Shape& shape);
std::size_t element_bytes(weir_type type);
/// Two for each complex element.
std::size_t real_count(weir_type type, const Shape& shape);
/// The double-precision type of the same kind.
weir_type widened(weir_type type);

/// Takes as many reals, of the type's precision, as the shape needs.
View view_of(void* reals, weir_type type, const Shape& shape);

/// One sequence of random reals in (-1, 1), in both precisions. An array is a window on it.
class RandomReals {
public:
  explicit RandomReals(std::size_t count);

  void* from(std::size_t start, weir_type type);

private:
  std::vector<double> doubles_;
  std::vector<float> floats_;
};

/// The largest difference, relative to the root mean square of `expected`. NaN if there is one.
double relative_error(const Array& on_host, std::span<const double> expected);

} // namespace weir::bench
