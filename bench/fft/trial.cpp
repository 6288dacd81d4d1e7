#include "bench/fft/trial.hpp"

#include "bench/measure.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <random>
#include <thread>

namespace weir::bench {
namespace {

using Reals = std::vector<long double>;

void* allocate_pages(std::size_t bytes) {
  constexpr std::size_t page = 4096;
  void* memory = std::aligned_alloc(page, (bytes + page - 1) / page * page);
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  return memory;
}

Reals random_reals(std::size_t count, unsigned seed) {
  std::mt19937_64 random(seed);
  Reals reals(count);
  std::ranges::generate(reals, [&] { return static_cast<std::int64_t>(random()) * 0x1p-63L; });
  return reals;
}

Reals exact_transform(Case tested, Operation operation, Reals input) {
  constexpr std::size_t worth_threads = 1 << 18;
  tested.operation = operation;
  Reals output(tested.output_reals());
  const auto cores = static_cast<int>(std::thread::hardware_concurrency());
  const int threads = output.size() < worth_threads ? 1 : cores;
  open_reference().plan({tested, input.data(), output.data(), nullptr, threads}).run();
  return output;
}

Reals exact_convolution(const Case& tested, Reals input, const Reals& filter) {
  using Complex = std::complex<long double>;
  Reals spectra = exact_transform(tested, Operation::Forward, std::move(input));
  for (std::size_t i = 0; i < spectra.size(); i += 2) {
    const std::size_t k = i % filter.size();
    const Complex product = Complex(spectra[i], spectra[i + 1]) * Complex(filter[k], filter[k + 1]);
    spectra[i] = product.real() / tested.points();
    spectra[i + 1] = product.imag() / tested.points();
  }
  return exact_transform(tested, Operation::Backward, std::move(spectra));
}

Reals input_of(const Case& tested) {
  return tested.operation == Operation::RealBackward
             ? exact_transform(tested, Operation::RealForward,
                               random_reals(tested.output_reals(), 1))
             : random_reals(tested.input_reals(), 1);
}

/// Stores the reals in the case's precision, and gives them as stored.
Reals store(Reals reals, const Case& tested, void* array) {
  const auto store_as = [&]<class Real>(Real* stored) {
    std::ranges::copy(reals, stored);
    std::copy_n(stored, reals.size(), reals.begin());
  };
  tested.is_single() ? store_as(static_cast<float*>(array)) : store_as(static_cast<double*>(array));
  return reals;
}

template <class Real>
double relative_error(const Real* result, const Reals& expected) {
  long double difference = 0;
  long double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    difference += (result[i] - expected[i]) * (result[i] - expected[i]);
    size += expected[i] * expected[i];
  }
  const auto error = static_cast<double>(std::sqrt(difference / size));
  require_close(error, 100 * std::numeric_limits<Real>::epsilon(), "the result");
  return error;
}

} // namespace

Trial::Trial(Case tested)
    : case_(std::move(tested)), original_(allocate_pages(case_.input_bytes()), std::free),
      input_(allocate_pages(case_.input_bytes()), std::free),
      output_(allocate_pages(case_.output_bytes()), std::free), filter_(nullptr, std::free) {
  Reals input = store(input_of(case_), case_, original_.get());
  if (case_.operation == Operation::Convolution) {
    filter_.reset(allocate_pages(case_.input_bytes() / case_.batch));
    const Reals filter = store(random_reals(2 * case_.points(), 2), case_, filter_.get());
    expected_ = exact_convolution(case_, std::move(input), filter);
  } else {
    expected_ = exact_transform(case_, case_.operation, std::move(input));
  }
  restore_input();
  std::memset(output_.get(), 0, case_.output_bytes());
}

Job Trial::job(int threads) const {
  return {case_, input_.get(), output_.get(), filter_.get(), threads};
}

void Trial::restore_input() const {
  std::memcpy(input_.get(), original_.get(), case_.input_bytes());
}

double Trial::error_of(const Solver& solver, int threads) const {
  restore_input();
  std::memset(output_.get(), 0xff, case_.output_bytes());
  omp_set_num_threads(threads);
  solver.run();
  const bool may_change = solver.schedule.empty() && case_.operation == Operation::RealBackward;
  if (!may_change && std::memcmp(input_.get(), original_.get(), case_.input_bytes()) != 0) {
    throw std::runtime_error("the input has changed");
  }
  return case_.is_single() ? relative_error(static_cast<const float*>(output_.get()), expected_)
                           : relative_error(static_cast<const double*>(output_.get()), expected_);
}

} // namespace weir::bench
