#include "bench/gpu/irregular.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <stdexcept>

namespace weir::bench {
namespace {

constexpr const char* query_source = R"(
def query(A: float32[N], out: float32[N]):
    kept = weir.stream(float32)
    for i in map[0:N]:
        if A[i] > 0:
            kept.push(A[i])
    return kept.drain(out)
)";

constexpr const char* histogram_source = R"(
def histogram(image: uint8[N], counts: int64[256]):
    counts[:] = 0
    for i in map[0:N]:
        counts[image[i]] += 1
)";

constexpr const char* spmv_source = R"(
def spmv(starts: int32[H + 1], cols: int32[Z], data: float32[Z], x: float32[H], y: float32[H]):
    for i in map[0:H]:
        y[i] = 0
        for k in map[starts[i]:starts[i + 1]]:
            y[i] += data[k] * x[cols[k]]
)";

std::size_t shrunk(std::int64_t size, const Venue& venue) {
  return static_cast<std::size_t>(std::max<std::int64_t>(size / venue.shrink, 1));
}

/// Whole numbers, whose sums are exact in any order.
template <class T>
std::vector<T> random_numbers(std::size_t count, int least, int most) {
  std::mt19937 generator(count + most);
  std::uniform_int_distribution<int> number(least, most);
  std::vector<T> values(count);
  std::ranges::generate(values, [&] { return static_cast<T>(number(generator)); });
  return values;
}

/// A kernel and the device's copies of its arguments, of which it writes the last.
template <class... Elements>
class Bound {
public:
  Bound(const char* source, const Venue& venue, std::vector<Elements>... arrays)
      : kernel_(Program::parse(source).compile({.target = venue.target}).on(venue.stream)),
        arrays_(new Arrays{to_device(view(arrays.data(), {std::ssize(arrays)}), venue.target)...}) {
  }

  std::vector<Array> operator()() const { return std::apply(kernel_, *arrays_); }

  template <class T>
  std::vector<T> output() const {
    const Array copy = arrays_->back().to_host();
    return {copy.data<T>(), copy.data<T>() + copy.size()};
  }

private:
  using Arrays = std::array<Array, sizeof...(Elements)>;

  Kernel kernel_;
  std::shared_ptr<const Arrays> arrays_;
};

template <class T>
void require_equal(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (actual != expected) {
    throw std::runtime_error("the result is wrong");
  }
}

Trial query(const Venue& venue) {
  const auto values = random_numbers<float>(shrunk(1 << 26, venue), -(1 << 20), 1 << 20);
  std::vector<float> expected;
  std::ranges::copy_if(values, std::back_inserter(expected), [](float x) { return x > 0; });
  const Bound bound(query_source, venue, values, std::vector<float>(values.size()));
  const auto count = bound().front().value<std::int64_t>();
  std::vector<float> kept = bound.output<float>();
  kept.resize(count);
  std::ranges::sort(kept);
  std::ranges::sort(expected);
  require_equal(kept, expected);
  return {bound, 4 * static_cast<double>(values.size() + kept.size())};
}

template <int highest>
Trial histogram(const Venue& venue) {
  const auto image = random_numbers<std::uint8_t>(shrunk(1 << 28, venue), 0, highest);
  std::vector<std::int64_t> expected(256);
  const Bound bound(histogram_source, venue, image, expected);
  for (const std::uint8_t level : image) {
    ++expected[level];
  }
  bound();
  require_equal(bound.output<std::int64_t>(), expected);
  return {bound, static_cast<double>(image.size())};
}

/// `length` gets a number that is uniform in (0, 1].
Trial spmv(const Venue& venue, std::size_t rows, double (*length)(double)) {
  constexpr int grain = 1 << 20;
  std::vector<std::int32_t> starts{0};
  for (const double draw : random_numbers<double>(rows, 1, grain)) {
    starts.push_back(starts.back() + static_cast<std::int32_t>(length(draw / grain)));
  }
  const auto cols = random_numbers<std::int32_t>(starts.back(), 0, static_cast<int>(rows) - 1);
  const auto data = random_numbers<float>(cols.size(), -3, 3);
  const auto x = random_numbers<float>(rows, -4, 4);
  std::vector<float> expected(rows);
  const Bound bound(spmv_source, venue, starts, cols, data, x, x);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::int32_t k = starts[row]; k < starts[row + 1]; ++k) {
      expected[row] += data[k] * x[cols[k]];
    }
  }
  bound();
  require_equal(bound.output<float>(), expected);
  return {bound, static_cast<double>(8 * cols.size() + 12 * rows)};
}

Trial long_rows(const Venue& venue) {
  return spmv(venue, shrunk(8192, venue), [](double) { return 4096.0; });
}

Trial power_law(const Venue& venue) {
  return spmv(venue, shrunk(1 << 22, venue), [](double u) { return 3 * std::pow(u, -0.7); });
}

} // namespace

std::vector<IrregularCase> irregular_cases() {
  return {{"query float32, half kept", query},
          {"histogram uint8, 256 bins", histogram<255>},
          {"histogram uint8, one hot bin", histogram<0>},
          {"spmv float32, long rows", long_rows},
          {"spmv float32, power law", power_law}};
}

} // namespace weir::bench
