// The kinds of fault that other FFT libraries have had.
#include "tests/fft/reference.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/targets.hpp"

#include <sys/mman.h>

#include <numbers>
#include <thread>

using namespace weir;
using namespace weir::test;
using fft::Kind;
using ir::Type;
using Complex = std::complex<double>;

namespace {

/// By the chained passes, by a program of its own, and on each GPU.
std::vector<fft::Plan> plans_for(const fft::Problem& problem, bool with_gpus = true) {
  std::vector<fft::Plan> plans{{problem, {}}};
  plans.emplace_back(problem, fft::Options{fft::Effort::Measure}, plans.front().schedule());
  for (const ir::Machine& machine : with_gpus ? gpu_machines() : std::vector<ir::Machine>{}) {
    plans.emplace_back(problem, fft::Options{.target = target_for(machine), .machine = machine});
  }
  return plans;
}

double impulse_error(std::int64_t n) {
  std::vector<Complex> x(n);
  std::vector<Complex> y(n);
  x[1] = 1;
  fft::Plan(dense_problem(Type::Float64, {n}, {Kind::Forward}), {})
      .run({x.data(), nullptr, y.data()});
  double worst = 0;
  for (std::int64_t k = 0; k < n; ++k) {
    const double turns = static_cast<double>(k) / static_cast<double>(n);
    const double error = std::norm(y[k] - std::polar(1.0, -2 * std::numbers::pi * turns));
    worst = error <= worst ? worst : std::isnan(error) ? 1 : error;
  }
  return std::sqrt(worst);
}

} // namespace

TEST_CASE("an impulse gives the roots of unity at every length") {
  for (std::int64_t n = 2; n <= 4097; ++n) {
    const std::int64_t length = n == 4097 ? 65537 : n;
    INFO(length);
    REQUIRE(impulse_error(length) < 1e-14);
  }
}

TEST_CASE("the constants of odd codelets have all their digits", "[gpu]") {
  const std::int64_t n = GENERATE(11, 13, 143);
  for (const fft::Plan& plan : plans_for(dense_problem(Type::Float64, {n}, {Kind::Forward}))) {
    CHECK(error_in_epsilons(plan) * std::numeric_limits<double>::epsilon() < 4e-16);
  }
}

TEST_CASE("a transform to reals leaves its input alone", "[gpu]") {
  fft::Problem problem = dense_problem(Type::Float64, {4}, {Kind::RealBackward});
  problem.scale = 0.25;
  for (const fft::Plan& plan : plans_for(problem)) {
    std::vector<Complex> spectrum{10, {-2, 2}, -2};
    std::vector<double> signal(4);
    plan.run({spectrum.data(), nullptr, signal.data()});
    CHECK(signal == std::vector<double>{1, 2, 3, 4});
    CHECK(spectrum == std::vector<Complex>{10, {-2, 2}, -2});
  }
  for (const fft::Problem& larger :
       {dense_problem(Type::Float64, {3, 4}, {Kind::Backward, Kind::RealBackward}),
        dense_problem(Type::Float64, {2, 3, 4},
                      {Kind::Backward, Kind::Backward, Kind::RealBackward})}) {
    for (const fft::Plan& plan : plans_for(larger)) {
      CHECK(error_in_epsilons(plan) < 2);
    }
  }
}

TEST_CASE("strides leave their gaps alone", "[gpu]") {
  for (const fft::Plan& plan : plans_for({Type::Float64, {{4096, 6, 6, Kind::Forward}}})) {
    CHECK(error_in_epsilons(plan) < 2);
  }
  for (unsigned axes = 1; axes < 8; ++axes) {
    const auto kind = [&](unsigned axis) {
      return (axes >> axis & 1U) != 0 ? std::optional(Kind::Forward) : std::nullopt;
    };
    const fft::Problem problem{Type::Float64,
                               {{3, 200, 150, kind(0)}, {4, 32, 36, kind(1)}, {5, 6, 4, kind(2)}}};
    for (const fft::Plan& plan : plans_for(problem, axes == 5)) {
      CHECK(error_in_epsilons(plan) < 2);
    }
  }
}

TEST_CASE("strides have 64 bits") {
  constexpr std::int64_t stride = std::int64_t{1} << 31;
  constexpr std::size_t bytes = (stride + 1) * sizeof(Complex);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(memory != MAP_FAILED);
  auto* x = static_cast<Complex*>(memory);
  const fft::Problem problem{.dimensions = {{2, 2 * stride, 2 * stride, Kind::Forward}},
                             .in_place = true};
  std::vector<fft::Plan> plans = plans_for(problem, false);
  plans.emplace_back(problem, fft::Options{fft::Effort::Measure});
  for (const fft::Plan& plan : plans) {
    x[0] = 1;
    x[stride] = 2;
    plan.run({x, nullptr, x});
    CHECK(x[0] == 3.0);
    CHECK(x[stride] == -1.0);
  }
  munmap(memory, bytes);
}

TEST_CASE("real transforms take axes of length 1") {
  const auto shape = GENERATE(std::vector<std::int64_t>{6, 1}, std::vector<std::int64_t>{1, 7},
                              std::vector<std::int64_t>{1, 1});
  for (const auto& [first, last] :
       {std::pair{Kind::Forward, Kind::RealForward}, {Kind::Backward, Kind::RealBackward}}) {
    for (const fft::Plan& plan :
         plans_for(dense_problem(Type::Float64, shape, {first, last}), false)) {
      CHECK(error_in_epsilons(plan) < 2);
    }
  }
}

TEST_CASE("many threads run one plan at once", "[threads]") {
  for (const fft::Plan& plan :
       plans_for(dense_problem(Type::Float64, {3, 1009}, {{}, Kind::Forward}), false)) {
    std::atomic<int> wrong = 0;
    {
      std::vector<std::jthread> threads;
      for (int number = 1; number <= 8; ++number) {
        threads.emplace_back([&, number] {
          const std::vector<Complex> x(std::size_t{3} * 1009, number);
          std::vector<Complex> y(x.size());
          for (int run = 0; run < 200; ++run) {
            plan.run({x.data(), nullptr, y.data()});
            wrong += std::abs(y[1009] - 1009.0 * number) + std::abs(y[2500]) < 1e-9 ? 0 : 1;
          }
        });
      }
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("a schedule that does not fit is refused with the reason") {
  const auto [text, reason] = GENERATE(table<std::string, std::string>({
      {"Dft(0, radices=(4, 4))", "multiply to 16, but this transform needs 12"},
      {"Dft(0, radices=(12,), by=rader)", "needs an odd prime"},
      {"Dft(0, radices=(4, 4), by=bluestein)", "needs from 23 to 96"},
      {"Dft(0, radices=(12, 1))", "1 is no radix"},
      {"Dft(0, radices=(91,))", "91 is no radix"},
      {"Dft(0, radices=(8209,))", "a prime up to 8191"},
      {"Dft(0, radices=(-3, -4))", "-3 is no radix"},
      {"Dft(0, radices=(12,), lanes=3)", "`lanes` must be a power of two"},
      {"Dft(1, radices=(12,))", "one Dft step for each dimension"},
      {"Dft(0, radices=(12,))\nDft(0, radices=(12,))", "one Dft step for each dimension"},
      {"", "no Dft step for dimension 0"},
  }));
  CHECK_THROWS_WITH(fft::Plan(dense_problem(Type::Float64, {12}, {Kind::Forward}), {},
                              transforms::parse_schedule({"plan", text})),
                    says(reason));
}

TEST_CASE("the targets agree with each other to rounding", "[gpu]") {
  const std::int64_t n = GENERATE(64, 360, 2048);
  std::vector<Complex> x(4 * n);
  std::mt19937_64 random(n);
  std::normal_distribution<double> normal;
  std::ranges::generate(x, [&] { return Complex(normal(random), normal(random)); });
  std::vector<std::vector<Complex>> results;
  for (const fft::Plan& plan :
       plans_for(dense_problem(Type::Float64, {4, n}, {{}, Kind::Forward}))) {
    plan.run({x.data(), nullptr, results.emplace_back(x.size()).data()});
  }
  double largest = 0;
  double difference = 0;
  for (const std::vector<Complex>& result : results) {
    for (std::size_t k = 0; k < x.size(); ++k) {
      largest = std::max(largest, std::abs(result[k]));
      difference = std::max(difference, std::abs(result[k] - results.front()[k]));
    }
  }
  CHECK(difference / largest < 1e-15);
  WARN("n = " << n << ": the targets differ by at most " << difference / largest
              << " of the largest result");
}
