// A kernel obeys omp_set_num_threads, and runs on the same threads as the program's own loops.
#include <weir/weir.hpp>

#include <omp.h>

#include <filesystem>
#include <iostream>
#include <vector>

namespace {

std::ptrdiff_t threads_in_process() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

} // namespace

int main() try {
  const auto kernel =
      weir::Program::parse("def wave(x: float64[N]):\n    x[:] = np.sin(x)\n").compile();
  std::vector<double> x(1'000'000, 1.0);

  for (const int threads : {1, 3}) {
    omp_set_num_threads(threads);
    kernel(weir::view(x));
    std::cout << "asked for " << threads << ", the process has " << threads_in_process() << '\n';
  }

#pragma omp parallel for
  for (double& value : x) {
    value = 0;
  }
  std::cout << "after its own loop, it has " << threads_in_process() << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
