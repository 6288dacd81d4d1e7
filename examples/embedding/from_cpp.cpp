// Compiles a naive batched DFT as the program runs, and transforms some pure tones.
#include <weir/weir.hpp>

#include <complex>
#include <iostream>
#include <numbers>
#include <vector>

namespace {

constexpr const char* source = R"(
def dft(F: complex128[N, N], X: complex128[N, M], Y: complex128[N, M]):
    tmp = np.empty((N, M, N), dtype=complex128)
    for i, j, k in map[0:N, 0:M, 0:N]:
        tmp[i, j, k] = F[i, k] * X[k, j]
    Y[:] = np.sum(tmp, axis=2)
)";

constexpr std::size_t length = 64;
constexpr std::size_t batch = 128;

/// A matrix of `length` rows whose element (i, j) has turned `sign * i * j / length` of a circle.
std::vector<std::complex<double>> tones(std::size_t columns, double sign) {
  std::vector<std::complex<double>> matrix;
  for (std::size_t i = 0; i < length; ++i) {
    for (std::size_t j = 0; j < columns; ++j) {
      const double turns = static_cast<double>(i * j % length) / length;
      matrix.push_back(std::polar(1.0, sign * 2 * std::numbers::pi * turns));
    }
  }
  return matrix;
}

} // namespace

int main() try {
  const auto f = tones(length, -1);
  const auto x = tones(batch, 1);
  std::vector<std::complex<double>> y(length * batch);

  const auto program = weir::Program::parse(source);
  const auto kernel = program.compile({.target = "cpu", .sizes = {{"N", length}}});
  kernel(weir::view(f, {length, length}), weir::view(x, {length, batch}),
         weir::view(y, {length, batch}));

  std::cout << "tone 5 has a peak of " << std::abs(y[5 * batch + 5]) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
