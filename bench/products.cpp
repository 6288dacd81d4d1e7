// The dense DFT and the matrix product, from naive source, beside OpenBLAS.
#include "bench/measure.hpp"
#include "bench/suites.hpp"

#include <cblas.h>
#include <fmt/format.h>
#include <weir/weir.hpp>

#include <algorithm>
#include <complex>
#include <random>
#include <regex>
#include <sstream>

namespace weir::bench {
namespace {

using Shape = std::array<std::int64_t, 2>;

/// C[n, m] = A[n, k] B[k, m]
struct Product {
  int n;
  int m;
  int k;
  bool a_transposed = false;
  bool b_transposed = false;

  Shape a() const { return a_transposed ? Shape{k, n} : Shape{n, k}; }
  Shape b() const { return b_transposed ? Shape{m, k} : Shape{k, m}; }
};

template <class T>
using Real = decltype(std::real(T{}));
template <class T>
constexpr bool is_complex = !std::is_same_v<T, Real<T>>;

template <class T>
std::vector<T> random_matrix(int rows, int columns, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<Real<T>> uniform(-1, 1);
  std::vector<T> matrix(static_cast<std::size_t>(rows) * columns);
  std::generate_n(reinterpret_cast<Real<T>*>(matrix.data()),
                  matrix.size() * (is_complex<T> ? 2 : 1), [&] { return uniform(random); });
  return matrix;
}

template <class T>
struct Operands {
  explicit Operands(const Product& shape)
      : product(shape), a(random_matrix<T>(shape.n, shape.k, 1)),
        b(random_matrix<T>(shape.k, shape.m, 2)), c(random_matrix<T>(shape.n, shape.m, 3)),
        expected(c) {}

  void run_blas() {
    openblas_set_num_threads(omp_get_max_threads());
    const auto gemm = [&](auto function, auto one, auto zero) {
      function(CblasRowMajor, product.a_transposed ? CblasTrans : CblasNoTrans,
               product.b_transposed ? CblasTrans : CblasNoTrans, product.n, product.m, product.k,
               one, a.data(), static_cast<int>(product.a()[1]), b.data(),
               static_cast<int>(product.b()[1]), zero, expected.data(), product.m);
    };
    const T one = 1;
    const T zero = 0;
    if constexpr (is_complex<T>) {
      gemm(sizeof(Real<T>) == 4 ? cblas_cgemm : cblas_zgemm, &one, &zero);
    } else if constexpr (sizeof(T) == 4) {
      gemm(cblas_sgemm, one, zero);
    } else {
      gemm(cblas_dgemm, one, zero);
    }
  }

  void run(const Kernel& kernel) {
    kernel(view(a, {product.a()[0], product.a()[1]}), view(b, {product.b()[0], product.b()[1]}),
           view(c, {product.n, product.m}));
  }

  void check(const std::string& name) const {
    double error = 0;
    for (std::size_t i = 0; i < c.size(); ++i) {
      error += std::abs(c[i] - expected[i]) / static_cast<double>(c.size());
    }
    require_close(error, std::numeric_limits<Real<T>>::epsilon() * product.k, name);
  }

  double gflop() const { return (is_complex<T> ? 8e-9 : 2e-9) * product.n * product.m * product.k; }

  Product product;
  std::vector<T> a;
  std::vector<T> b;
  std::vector<T> c;
  std::vector<T> expected;
};

void print_heading(std::string_view what) {
  fmt::print("| {} | Weir, 1 thread | OpenBLAS | Ratio | Weir, 2 threads | OpenBLAS | Ratio |\n"
             "|---|---|---|---|---|---|---|\n",
             what);
}

/// On two threads, OpenBLAS counts with the better of one and two.
template <class T>
void compare(const std::string& name, Operands<T>& operands, const std::function<void()>& ours,
             double target) {
  const auto peer = [&] { operands.run_blas(); };
  const std::vector<double> seconds = race({{ours, 1}, {peer, 1}, {ours, 2}, {peer, 2}});
  const auto cells = [&](double own, double peers) {
    return fmt::format("{:.1f} | {:.1f} | {}", operands.gflop() / own, operands.gflop() / peers,
                       verdict(peers / own, target));
  };
  fmt::print("| {} | {} | {} |\n", name, cells(seconds[0], seconds[1]),
             cells(seconds[2], std::min(seconds[1], seconds[3])));
  std::fflush(stdout);
}

std::string replaced(const std::string& text, const std::string& pattern, const std::string& with) {
  return std::regex_replace(text, std::regex(pattern), with);
}

template <class T>
std::vector<Real<T>> planes_of(const std::vector<T>& numbers) {
  std::vector<Real<T>> planes(2 * numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    planes[i] = numbers[i].real();
    planes[numbers.size() + i] = numbers[i].imag();
  }
  return planes;
}

struct DftCase {
  std::string layout;
  int n;
  bool is_fixed;
};

template <class T>
void dft_case(const std::string& type, const DftCase& shape, const std::string& filter) {
  constexpr int m = 128;
  const int n = shape.n;
  const std::string name = fmt::format("{}, {}, N = {}, {}", type, shape.layout, n,
                                       shape.is_fixed ? "fixed" : "symbolic");
  if (name.find(filter) == std::string::npos) {
    return;
  }
  const bool is_interleaved = shape.layout == "interleaved";
  const std::string source = example(is_interleaved ? "dft.py" : "dft_" + shape.layout + ".py");
  const Kernel kernel =
      Program::parse(replaced(source, "complex128", type))
          .compile({.sizes = shape.is_fixed ? Sizes{{"N", n}, {"M", m}} : Sizes{}});

  Operands<T> operands({n, m, n});
  std::vector<Real<T>> f = planes_of(operands.a);
  std::vector<Real<T>> x = planes_of(operands.b);
  std::vector<Real<T>> y = planes_of(operands.c);
  const auto part = [&](std::vector<Real<T>>& planes, std::size_t which, int columns) {
    return view(planes.data() + which * planes.size() / 2, {n, columns});
  };
  const auto ours = [&] {
    if (is_interleaved) {
      operands.run(kernel);
    } else if (shape.layout == "planar") {
      kernel(view(f, {2, n, n}), view(x, {2, n, m}), view(y, {2, n, m}));
    } else {
      kernel(part(f, 0, n), part(f, 1, n), part(x, 0, m), part(x, 1, m), part(y, 0, m),
             part(y, 1, m));
    }
  };
  compare(name, operands, ours, shape.is_fixed && n == 64 ? 1.25 : 0.9);
  for (std::size_t i = 0; !is_interleaved && i < operands.c.size(); ++i) {
    operands.c[i] = {y[i], y[operands.c.size() + i]};
  }
  operands.check(name);
}

template <class T>
void matmul_case(const std::string& type, const Product& product, double target,
                 const std::string& filter) {
  const std::string name = fmt::format("{}, {} × {} × {}{}{}", type, product.n, product.m,
                                       product.k, product.a_transposed ? ", A transposed" : "",
                                       product.b_transposed ? ", B transposed" : "");
  if (name.find(filter) == std::string::npos) {
    return;
  }
  std::string source = replaced(example("matmul.py"), R"(\(\(N, M, K\)\))", "((N, M, K), float64)");
  if (product.a_transposed) {
    source = replaced(replaced(source, R"(\[N, K\])", "[K, N]"), R"(A\[i, k\])", "A[k, i]");
  }
  if (product.b_transposed) {
    source = replaced(replaced(source, R"(\[K, M\])", "[M, K]"), R"(B\[k, j\])", "B[j, k]");
  }
  const Kernel kernel = Program::parse(replaced(source, "float64", type)).compile();
  Operands<T> operands(product);
  compare(name, operands, [&] { operands.run(kernel); }, target);
  operands.check(name);
}

} // namespace

void dft(const std::string& filter) {
  std::vector<DftCase> cases;
  for (const bool is_fixed : {true, false}) {
    for (const char* layout : {"interleaved", "planar", "split"}) {
      for (const int n : {16, 32, 64, 100, 128, 256, 512}) {
        cases.push_back({layout, n, is_fixed});
      }
    }
  }
  print_heading("DFT, batch 128 (GFLOP/s)");
  for (const DftCase& shape : cases) {
    dft_case<std::complex<double>>("complex128", shape, filter);
    dft_case<std::complex<float>>("complex64", shape, filter);
  }
}

void matmul(const std::string& filter) {
  print_heading("Matrix product, symbolic sizes (GFLOP/s)");
  for (const auto& [product, target] : {std::pair{Product{2048, 2048, 2048}, 0.95},
                                        {{1000, 1001, 999}, 0.85},
                                        {{1000, 1001, 999, true, false}, 0.85},
                                        {{1000, 1001, 999, false, true}, 0.85}}) {
    matmul_case<double>("float64", product, target, filter);
    matmul_case<float>("float32", product, target, filter);
  }
}

void matmul_by_hand(const std::string& filter) {
  constexpr int size = 512;
  Operands<double> operands({size, size, size});
  operands.run_blas();
  Program program = Program::parse(example("matmul.py"));
  const auto report = [&](const std::string& name, const std::function<void()>& work) {
    const std::vector<double> seconds = race({{work, 1}, {work, 2}});
    fmt::print("| {} | {:.1f} | {:.1f} |\n", name, operands.gflop() / seconds[0],
               operands.gflop() / seconds[1]);
    std::fflush(stdout);
  };
  const auto report_program = [&](const std::string& name) {
    if (name.find(filter) != std::string::npos) {
      const Kernel kernel = program.compile({.optimise = false});
      report(name, [&] { operands.run(kernel); });
      operands.check(name);
    }
  };

  fmt::print("| Matrix product, {}³, after (GFLOP/s) | 1 thread | 2 threads |\n|---|---|---|\n",
             size);
  report_program("no step");
  std::istringstream schedule(example("matmul.schedule"));
  for (std::string line; std::getline(schedule, line);) {
    const std::string step = replaced(line, " *#.*", "");
    if (!step.empty()) {
      program = program.apply(step);
      report_program("`" + step + "`");
    }
  }
  report("OpenBLAS", [&] { operands.run_blas(); });
}

} // namespace weir::bench
