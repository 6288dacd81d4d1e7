// weir_bench [SUITE [TEXT]] runs every suite, or one, or those of its cases whose names hold TEXT.
#include "bench/measure.hpp"
#include "bench/suites.hpp"

#include <cblas.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace {

struct Suite {
  std::string_view name;
  void (*run)(const std::string& filter);
};

constexpr std::array suites{
    Suite{"dft", weir::bench::dft},
    Suite{"matmul", weir::bench::matmul},
    Suite{"by-hand", weir::bench::matmul_by_hand},
    Suite{"batched", weir::bench::batched},
    Suite{"bandwidth", weir::bench::bandwidth},
    Suite{"call", weir::bench::call_overhead},
    Suite{"compile", weir::bench::compile_time},
};

} // namespace

int main(int argc, char** argv) try {
  const std::string wanted = argc > 1 ? argv[1] : "";
  if (!wanted.empty() && std::ranges::count(suites, wanted, &Suite::name) == 0) {
    fmt::print(stderr,
               "usage: weir_bench [dft|matmul|by-hand|batched|bandwidth|call|compile [TEXT]]\n");
    return 2;
  }
  fmt::print("{}\nPeak, float64: {:.1f} GFLOP/s on one thread, {:.1f} on two\n",
             openblas_get_config(), weir::bench::peak_gflops(1), weir::bench::peak_gflops(2));
  for (const Suite& suite : suites) {
    if (wanted.empty() || wanted == suite.name) {
      fmt::print("\n");
      suite.run(argc > 2 ? argv[2] : "");
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  std::fputs("\n", stderr);
  return 1;
}
