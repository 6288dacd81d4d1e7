// What Weir itself costs: in each call, and in compiling a long program.
#include "bench/measure.hpp"
#include "bench/suites.hpp"

#include <fmt/format.h>
#include <weir/weir.hpp>

#include <algorithm>
#include <array>
#include <random>

// kernels/axpy.py, compiled ahead of time.
extern "C" {
struct axpy_state;
int axpy_create(axpy_state** state, std::int64_t size);
int axpy_run(axpy_state* state, double a, const double* x, const double* y, double* z);
void axpy_destroy(axpy_state* state);
}

namespace weir::bench {
namespace {

struct Chain {
  std::string_view name;
  std::string_view statement; // {0} is the last statement's number, {1} this one's
  std::string_view last;
};

constexpr std::array chains{
    Chain{"fresh temporaries", "T{1} = T{0} * 0.5 + A", "T{0}"},
    Chain{"one name rebound", "T0 = T0 * 0.5 + A", "T0"},
    Chain{"updates in place", "T0[:] = T0 * 0.5 + A", "T0"},
};

/// From source to result. The comment is new each time, so the cache never has the kernel.
double first_result_seconds(const Chain& chain, int statements) {
  std::string source = fmt::format(
      "# {}\ndef chain(A: float64[N], B: float64[N]):\n    T0 = A + 1\n", std::random_device()());
  for (int i = 0; i < statements; ++i) {
    source += fmt::format("    {}\n", fmt::format(fmt::runtime(chain.statement), i, i + 1));
  }
  source += fmt::format("    B[:] = {}\n", fmt::format(fmt::runtime(chain.last), statements));
  const double a = 3;
  double b = 0;
  const double seconds =
      seconds_of([&] { Program::parse(source).compile()(view(&a, {1}), view(&b, {1})); });
  require_close(std::abs(b - 2 * a), 1e-12, "the chain");
  return seconds;
}

} // namespace

void call_overhead(const std::string& /*filter*/) {
  constexpr int size = 8;
  constexpr int calls = 1000;
  const Kernel kernel = Program::load(WEIR_BENCH "/kernels/axpy.py").compile();
  std::vector<double> x(size, 1);
  std::vector<double> y(size, 2);
  std::vector<double> z(size);
  axpy_state* state = nullptr;
  require_close(axpy_create(&state, size), 0, "axpy_create");
  const auto through_api = [&] {
    for (int call = 0; call < calls; ++call) {
      kernel(3.0, view(x, {size}), view(y, {size}), view(z, {size}));
    }
  };
  const auto directly = [&] {
    for (int call = 0; call < calls; ++call) {
      axpy_run(state, 3.0, x.data(), y.data(), z.data());
    }
  };
  const std::vector<double> seconds = race({{through_api}, {directly}});
  axpy_destroy(state);
  require_close(std::abs(z.back() - 5), 0, "axpy");
  const double extra = 1e9 * (seconds[0] - seconds[1]) / calls;
  fmt::print("| A call with three arrays and a scalar | C++ API | Direct | Difference "
             "|\n|---|---|---|---|\n"
             "| ns | {:.0f} | {:.0f} | {:.0f}{} |\n",
             1e9 * seconds[0] / calls, 1e9 * seconds[1] / calls, extra,
             extra > 100 ? ", over 100" : "");
}

void compile_time(const std::string& filter) {
  fmt::print("| Source to result, a chain of (s) | 100 statements | 1,000 | Growth "
             "|\n|---|---|---|---|\n");
  for (const Chain& chain : chains) {
    if (chain.name.find(filter) == std::string_view::npos) {
      continue;
    }
    const auto best = [&](int statements) {
      return std::min(first_result_seconds(chain, statements),
                      first_result_seconds(chain, statements));
    };
    const double shorter = best(100);
    const double longer = best(1000);
    fmt::print("| {} | {:.2f} | {:.2f} | {:.1f} |\n", chain.name, shorter, longer,
               longer / shorter);
  }
}

} // namespace weir::bench
