#define WEIR_WITHOUT_MPI_H
#include <weir/fft.hpp>
#include <weir/fft_mpi.hpp>
#include <weir/weir.hpp>

#include <cassert>

int main() {
  const auto program = weir::Program::parse("def f(a: float64, x: float64[N]):\n"
                                            "  for i in map[0:N]: x[i] *= a\n"
                                            "  return np.sum(x)");
  assert(!program.steps().empty());
  const weir::Kernel kernel = weir::Program::parse(program.apply("MapTiling(i=2)").to_json())
                                  .compile({.target = "cpu", .sizes = {{"N", 2}}, .checked = true});
  std::vector<double> x{1, 2, 3, 4};
  assert(kernel(10, weir::view(x, {2}, {2}))[0].value<double>() == 40);
  try {
    kernel(10, weir::view(x));
    assert(false);
  } catch (const weir::Error& error) {
    assert(!error.is_bug());
  }

  const weir::fft::Plan plan({4}, WEIR_FLOAT64, {.kind = "r2c", .threads = 1});
  const weir::fft::Plan same({4}, WEIR_FLOAT64, {.kind = "r2c", .imported = plan.exported()});
  std::vector<std::complex<double>> y(same.output_shape()[0]);
  same(weir::view(x), weir::view(y));
  assert(y[1] == std::complex<double>(-20, 2));

  const auto outline =
      weir::mpi::Plan::preview(2, 1, {8, 6}, WEIR_FLOAT64, {.input = {.grid = {2}}});
  assert(outline.input().begin[0] == 4 && outline.cost().messages > 0);
}
