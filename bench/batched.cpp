// Batches of very small products, from plain source, beside batched and looped BLAS.
#include "bench/batched_peers.hpp"
#include "bench/measure.hpp"
#include "bench/suites.hpp"

#include <fmt/format.h>
#include <weir/weir.hpp>

#include <unistd.h>

#include <algorithm>
#include <complex>
#include <cstring>
#include <random>
#include <regex>

namespace weir::bench {
namespace {

using Form = Batch::Form;

/// All contenders share one pool of threads, so none has to wait for another's to fall asleep.
constexpr Pace pace{.rounds = 11, .seconds_per_turn = 0.004, .patience = 4};
constexpr int threads = 2;
/// The peak is measured in each race, since it drifts as much as the contenders do.
constexpr int passes = 200'000;

/// Where the operands of a batch stay between calls.
struct Level {
  std::string name;
  std::int64_t bytes;
};

struct Case {
  Batch batch;
  Level level;
  bool is_fixed = true;
  double target = 1;
};

std::string type_name(const Batch& batch) {
  return fmt::format("{}{}", batch.is_complex() ? "complex" : "float", 8 * batch.element_bytes());
}

std::string name_of(const Case& tested) {
  constexpr std::array forms{"", ", `+=`", ", one A", ", one B"};
  const Batch& batch = tested.batch;
  return fmt::format("{}, {} × {} × {}{}, {}, {}", type_name(batch), batch.n, batch.m, batch.k,
                     forms.at(static_cast<std::size_t>(batch.form)),
                     tested.is_fixed ? "fixed" : "symbolic", tested.level.name);
}

Kernel kernel_for(const Case& tested) {
  const Batch& batch = tested.batch;
  std::string source = example("batched_products.py");
  const auto replace = [&](const std::string& pattern, const std::string& with) {
    source = std::regex_replace(source, std::regex(pattern), with);
  };
  if (batch.form == Form::Accumulated) {
    replace(" = ", " += ");
  } else if (batch.form != Form::Plain) {
    const std::string shared = batch.form == Form::SharedLeft ? "(A" : "(B";
    replace(shared + R"(: complex128\[)L, )", "$1");
    replace(shared + R"()\[b\])", "$1");
  }
  replace("complex128", type_name(batch));
  const Sizes fixed{{"N", batch.n}, {"M", batch.m}, {"K", batch.k}};
  return Program::parse(source).compile({.sizes = tested.is_fixed ? fixed : Sizes{}});
}

/// Matrices that start on a cache line, as each library prefers.
template <class T>
class Matrices {
public:
  Matrices(int count, int rows, int columns, bool is_shared)
      : shape_(is_shared ? Shape{rows, columns} : Shape{count, rows, columns}),
        size_(static_cast<std::size_t>(is_shared ? 1 : count) * rows * columns),
        lines_(size_ * sizeof(T) / sizeof(Line) + 1) {
    using Real = decltype(std::real(T{}));
    std::minstd_rand random(size_ + rows);
    std::uniform_real_distribution<Real> uniform(-1, 1);
    std::generate_n(reinterpret_cast<Real*>(data()), size_ * sizeof(T) / sizeof(Real),
                    [&] { return uniform(random); });
  }

  T* data() { return reinterpret_cast<T*>(lines_.data()); }
  std::span<T> elements() { return {data(), size_}; }
  View as_view() { return view(data(), shape_); }

private:
  using Shape = std::vector<std::int64_t>;
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  Shape shape_;
  std::size_t size_;
  std::vector<Line> lines_;
};

/// Reads and writes the bytes that the products do, with next to no arithmetic.
void move_alike(const Batch& batch, const void* a, const void* b, void* c) {
  in_parts(batch, [&](int first, int count) {
    const auto part = [&](const void* array, std::int64_t stride) {
      const auto vectors = [&](int matrices) {
        return matrices * stride * batch.element_bytes() / sizeof(Vector);
      };
      return std::span(static_cast<const Vector*>(array) + vectors(first), vectors(count));
    };
    const auto result = part(c, batch.c_stride());
    const auto left = batch.a_stride() == 0 ? part(b, batch.b_stride()) : part(a, batch.a_stride());
    const auto right = batch.b_stride() == 0 ? left : part(b, batch.b_stride());
    Vector* const out = static_cast<Vector*>(c) + (result.data() - static_cast<Vector*>(c));
    const std::size_t common = std::min({left.size(), right.size(), result.size()});
    for (std::size_t i = 0; i < common; ++i) {
      out[i] = left[i] + right[i];
    }
  });
}

/// Each starts from the same C, and must agree with the first.
template <class T>
void check(const std::vector<Peer>& contenders, std::span<T> c, const Case& tested) {
  std::vector<T> expected;
  for (const Peer& contender : contenders) {
    std::ranges::fill(c, T{1});
    contender.run();
    if (expected.empty()) {
      expected.assign(c.begin(), c.end());
    }
    double error = 0;
    for (std::size_t i = 0; i < c.size(); ++i) {
      const double own = std::norm(c[i] - expected[i]);
      error = own <= error ? error : own;
    }
    require_close(std::sqrt(error),
                  8 * tested.batch.k * std::numeric_limits<decltype(std::real(T{}))>::epsilon(),
                  contender.name + " on " + name_of(tested));
  }
}

template <class T>
void compare(const Case& tested) {
  const Batch& batch = tested.batch;
  Matrices<T> a(batch.count, batch.n, batch.k, batch.form == Form::SharedLeft);
  Matrices<T> b(batch.count, batch.k, batch.m, batch.form == Form::SharedRight);
  Matrices<T> c(batch.count, batch.n, batch.m, false);
  std::vector<Peer> all = batched_peers(batch, a.data(), b.data(), c.data());
  const std::size_t peers = all.size();
  all.push_back({"Weir", [kernel = kernel_for(tested), left = a.as_view(), right = b.as_view(),
                          result = c.as_view()] { kernel(left, right, result); }});
  omp_set_num_threads(threads);
  check(all, c.elements(), tested);
  all.push_back({"Sum", [&] { move_alike(batch, a.data(), b.data(), c.data()); }});
  all.push_back({"Peak", [&] { in_parts(batch, [](int, int) { multiply_and_add(passes); }); }});

  std::vector<Turn> turns;
  turns.reserve(all.size() + 1);
  for (const Peer& contender : all) {
    turns.emplace_back([&] { return take_turn({contender.run, threads}, pace); });
  }
  // OpenBLAS takes a lock in each call, and so may do better on one thread.
  turns.emplace_back([&] { return take_turn({all.front().run, 1}, pace); });
  std::vector<double> seconds = medians_of(turns, pace);
  seconds.front() = std::min(seconds.front(), seconds.back());

  const std::size_t best = std::min_element(seconds.data(), &seconds[peers]) - seconds.data();
  double without_jit = HUGE_VAL;
  for (std::size_t peer = 0; peer < peers; ++peer) {
    without_jit =
        all[peer].name.ends_with("JIT") ? without_jit : std::min(without_jit, seconds[peer]);
  }
  const double ours = seconds[peers];
  const double gflop =
      (batch.is_complex() ? 8e-9 : 2e-9) * batch.count * batch.c_stride() * batch.k;
  const double peak = gflop_per_pass * passes * threads / seconds[peers + 2];
  const double at_peak = gflop / (peak * 8 / batch.real_bytes());
  const bool is_square = batch.n == batch.m && batch.m == batch.k;
  const double at_bandwidth = is_square ? seconds[peers + 1] : 0;
  const double limit = std::max(at_peak, at_bandwidth);
  fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} ({}) | {} | {:.0f}% of {} | {:.2f} |\n",
             name_of(tested), gflop / ours, gflop / without_jit, gflop / seconds[best],
             all[best].name, verdict(seconds[best] / ours, tested.target), 100 * limit / ours,
             at_peak > at_bandwidth ? "peak" : "bandwidth", seconds[best] / limit);
  std::fflush(stdout);
}

std::vector<Case> cases() {
  const std::int64_t l3 = ::sysconf(_SC_LEVEL3_CACHE_SIZE);
  const std::array<Level, 3> levels{{{"L2", ::sysconf(_SC_LEVEL2_CACHE_SIZE)},
                                     {"L3", std::min<std::int64_t>(l3 / 4, 8 << 20)},
                                     {"memory", 256 << 20}}};
  std::vector<Case> all;
  for (const Level& level : levels) {
    for (const Form form : {Form::Plain, Form::Accumulated, Form::SharedLeft, Form::SharedRight}) {
      all.push_back({{'z', 12, 12, 12, form}, level, true, 2});
    }
  }
  all.push_back({{'z', 12, 12, 12}, levels[1], false, 2});
  for (const char type : {'z', 'c', 'd', 's'}) {
    for (const int size : {2, 3, 4, 5, 7, 8, 12, 16}) {
      if (type != 'z' || size != 12) {
        all.push_back({{type, size, size, size}, levels[1]});
      }
    }
    all.push_back({{type, 6, 3, 10}, levels[1]});
  }
  return all;
}

} // namespace

void batched(const std::string& filter) {
  fmt::print("| Batched products, {} threads (GFLOP/s) | Weir | Batched or looped | Best peer "
             "| Ratio | Weir's share | Ratio at that limit |\n|---|---|---|---|---|---|---|\n",
             threads);
  for (Case tested : cases()) {
    if (name_of(tested).find(filter) == std::string::npos) {
      continue;
    }
    Batch& batch = tested.batch;
    const int elements = batch.a_stride() + batch.b_stride() + batch.c_stride();
    batch.count = static_cast<int>(tested.level.bytes / elements / batch.element_bytes());
    (batch.type == 'z'   ? compare<std::complex<double>>
     : batch.type == 'c' ? compare<std::complex<float>>
     : batch.type == 'd' ? compare<double>
                         : compare<float>)(tested);
  }
}

} // namespace weir::bench
