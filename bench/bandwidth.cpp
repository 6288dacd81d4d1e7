// Kernels that are bound by memory, beside the fastest plain way to move as many bytes.
#include "bench/measure.hpp"
#include "bench/suites.hpp"

#include <fmt/format.h>
#include <weir/weir.hpp>

#include <array>
#include <complex>
#include <cstring>
#include <numeric>

namespace weir::bench {
namespace {

constexpr std::int64_t count = 100'000'000;
constexpr double target = 0.85;

void read_all(const double* data, std::int64_t length, int threads) {
  on_threads(threads, [&](int thread) {
    std::array<Vector, 4> sums{};
    const std::int64_t end = length * (thread + 1) / threads - std::ssize(sums) * lanes;
    for (std::int64_t next = length * thread / threads; next <= end;) {
      for (Vector& sum : sums) {
        Vector loaded;
        std::memcpy(&loaded, data + next, sizeof loaded);
        sum += loaded;
        next += lanes;
      }
    }
    [[maybe_unused]] const volatile Vector kept =
        std::accumulate(sums.begin(), sums.end(), Vector{});
  });
}

void copy_all(double* to, const double* from, int threads) {
  on_threads(threads, [&](int thread) {
    const std::int64_t begin = count * thread / threads;
    std::memcpy(to + begin, from + begin,
                (count * (thread + 1) / threads - begin) * sizeof(double));
  });
}

void compare(const std::string& name, const std::function<void()>& ours, double our_bytes,
             const std::function<void(int)>& machine, double machine_bytes) {
  const std::vector<double> seconds =
      race({{ours, 1}, {[&] { machine(1); }, 1}, {ours, 2}, {[&] { machine(2); }, 2}});
  const auto cells = [&](std::size_t first) {
    const double own = 1e-9 * our_bytes / seconds[first];
    const double limit = 1e-9 * machine_bytes / seconds[first + 1];
    return fmt::format("{:.1f} | {:.1f} | {}", own, limit, verdict(own / limit, target));
  };
  fmt::print("| {} | {} | {} |\n", name, cells(0), cells(2));
}

void complex_sum(const std::string& name) {
  const Kernel kernel =
      Program::parse("def total(Z: complex128[N]):\n    return np.sum(Z)\n").compile();
  const std::vector<std::complex<double>> z(count, {1, 2});
  std::complex<double> sum;
  compare(
      name, [&] { sum = kernel(view(z, {count})).front().value<std::complex<double>>(); },
      16.0 * count,
      [&](int threads) { read_all(reinterpret_cast<const double*>(z.data()), 2 * count, threads); },
      16.0 * count);
  require_close(std::abs(sum - std::complex<double>(count, 2 * count)), 0, name);
}

void chain(const std::string& name) {
  const Kernel kernel = Program::parse("def chain(A: float64[N], B: float64[N], C: float64[N]):\n"
                                       "    T = 2 * A + B\n"
                                       "    U = T * T - A\n"
                                       "    C[:] = U + 1\n")
                            .compile();
  std::vector<double> a(count);
  std::iota(a.begin(), a.end(), 0);
  const std::vector<double> b(count, 3);
  std::vector<double> c(count);
  const auto ours = [&] { kernel(view(a, {count}), view(b, {count}), view(c, {count})); };
  compare(
      name, ours, 24.0 * count, [&](int threads) { copy_all(c.data(), a.data(), threads); },
      16.0 * count);
  ours();
  double error = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    error += std::abs(c[i] / ((2 * a[i] + 3) * (2 * a[i] + 3) - a[i] + 1) - 1) / count;
  }
  require_close(error, 1e-15, name);
}

} // namespace

void bandwidth(const std::string& filter) {
  fmt::print(
      "| 10⁸ elements (GB/s) | Weir, 1 thread | Machine | Ratio | Weir, 2 threads | Machine | "
      "Ratio |\n|---|---|---|---|---|---|---|\n");
  for (const auto& [name, run] : {std::pair{"complex128 sum, beside a plain read", &complex_sum},
                                  {"three-array chain, beside `memcpy`", &chain}}) {
    if (std::string_view(name).find(filter) != std::string_view::npos) {
      run(name);
    }
  }
}

} // namespace weir::bench
