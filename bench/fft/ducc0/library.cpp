// ducc0's transforms behind one function. Only `tools/dev bench fft` compiles this file.
#include "bench/fft/ducc0/interface.hpp"

#include <ducc0/fft/fftnd_impl.h>
#include <omp.h>

namespace weir::bench {
namespace {

/// Lends ducc0 the threads that the other contenders use, so that no two pools fight for a core.
class OpenMpPool final : public ducc0::detail_threading::thread_pool {
public:
  std::size_t nthreads() const override { return omp_get_max_threads(); }
  std::size_t adjust_nthreads(std::size_t wanted) const override {
    return omp_in_parallel() ? 1 : wanted;
  }
  void submit(std::function<void()> work) override { work(); }
  void parallel_for(std::size_t threads, std::function<void(std::size_t)> work) override {
#pragma omp parallel for num_threads(threads) schedule(static, 1)
    for (std::size_t thread = 0; thread < threads; ++thread) {
      work(thread);
    }
  }
};

template <class Real>
void transform_in(const DuccCall& call) {
  using Complex = std::complex<Real>;
  const auto input = [&]<class T>(T, const std::vector<std::size_t>& shape) {
    return ducc0::cfmav<T>(static_cast<const T*>(call.input), shape);
  };
  const auto output = [&]<class T>(T, const std::vector<std::size_t>& shape) {
    return ducc0::vfmav<T>(static_cast<T*>(call.output), shape);
  };
  std::vector<std::size_t> half = call.shape;
  half.back() = half.back() / 2 + 1;
  const Real one = 1;
  if (call.operation == "r2c") {
    ducc0::r2c(input(one, call.shape), output(Complex{}, half), call.axes, true, one, call.threads);
  } else if (call.operation == "c2r") {
    // Like FFTW, it may overwrite its input.
    const ducc0::vfmav<Complex> spectrum(static_cast<Complex*>(const_cast<void*>(call.input)),
                                         half);
    ducc0::c2r_mut(spectrum, output(one, call.shape), call.axes, false, one, call.threads);
  } else if (call.operation == "dct2") {
    ducc0::dct(input(one, call.shape), output(one, call.shape), call.axes, 2, one, false,
               call.threads);
  } else {
    ducc0::c2c(input(Complex{}, call.shape), output(Complex{}, call.shape), call.axes,
               call.operation == "c2c", one, call.threads);
  }
}

} // namespace

extern "C" __attribute__((visibility("default"))) void transform(const DuccCall& call) {
  OpenMpPool pool;
  const ducc0::detail_threading::ScopedUseThreadPool lent(pool);
  call.is_single ? transform_in<float>(call) : transform_in<double>(call);
}

} // namespace weir::bench
