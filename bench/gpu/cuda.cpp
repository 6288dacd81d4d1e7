#include "bench/gpu/cuda.hpp"

#include "bench/gpu/data.hpp"

#include <cufft.h>
#include <fmt/format.h>

#include <algorithm>

namespace weir::bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(fmt::format("error: CUDA: {}", cudaGetErrorString(status)));
  }
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(fmt::format("error: cuBLAS: {}", cublasGetStatusString(status)));
  }
}

/// cuBLAS takes a matrix in C order for its transpose, so it is asked for c' = b' a'.
template <class Element, class Gemm>
void multiply_with(Gemm gemm, const Element& one, cublasHandle_t blas, const Array& a,
                   const Array& b, const Array& c) {
  const Element zero{};
  const auto rows = static_cast<int>(a.c_view().shape[0]);
  const auto depth = static_cast<int>(a.c_view().shape[1]);
  const auto columns = static_cast<int>(b.c_view().shape[1]);
  const auto data = [](const Array& array) { return static_cast<Element*>(array.c_view().data); };
  check(gemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, columns, rows, depth, &one, data(b), columns, data(a),
             depth, &zero, data(c), columns));
}

} // namespace

Cuda::Cuda() {
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  check(cudaEventCreate(&start_));
  check(cudaEventCreate(&stop_));
  check(cublasCreate(&blas_));
  check(cublasSetStream(blas_, stream_));
  check(cublasSetMathMode(blas_, CUBLAS_DEFAULT_MATH)); // which does not use TF32
  constexpr std::size_t count = copied_bytes / sizeof(double);
  RandomReals random(count);
  const View contents = view_of(random.from(0, WEIR_FLOAT64), WEIR_FLOAT64, {count});
  copied_.push_back(to_device(contents, "cuda"));
  copied_.push_back(to_device(contents, "cuda"));
}

Cuda::~Cuda() {
  cublasDestroy(blas_);
  cudaEventDestroy(stop_);
  cudaEventDestroy(start_);
  cudaStreamDestroy(stream_);
}

std::string Cuda::description() const {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  int version = 0;
  check(cublasGetVersion(blas_, &version));
  int fft = 0;
  cufftGetVersion(&fft);
  return fmt::format("{}, cuBLAS {}.{}.{}, cuFFT {}.{}.{}", static_cast<const char*>(device.name),
                     version / 10000, version / 100 % 100, version % 100, fft / 1000,
                     fft / 100 % 10, fft % 100);
}

void Cuda::copy() const {
  check(cudaMemcpyAsync(copied_[1].data<double>(), copied_[0].data<double>(), copied_bytes,
                        cudaMemcpyDeviceToDevice, stream_));
}

void Cuda::multiply(const Array& a, const Array& b, const Array& c) const {
  switch (c.type()) {
  case WEIR_FLOAT32:
    return multiply_with(cublasSgemm, 1.0F, blas_, a, b, c);
  case WEIR_FLOAT64:
    return multiply_with(cublasDgemm, 1.0, blas_, a, b, c);
  case WEIR_COMPLEX64:
    return multiply_with(cublasCgemm, cuComplex{1, 0}, blas_, a, b, c);
  default:
    return multiply_with(cublasZgemm, cuDoubleComplex{1, 0}, blas_, a, b, c);
  }
}

void Cuda::multiply_rows(const Array& row, const Array& rows) const {
  const auto count = static_cast<int>(rows.c_view().shape[0]);
  const auto length = static_cast<int>(rows.c_view().shape[1]);
  const auto multiply_as = [&]<class Element>(auto dgmm, Element) {
    auto* matrix = static_cast<Element*>(rows.c_view().data);
    check(dgmm(blas_, CUBLAS_SIDE_LEFT, length, count, matrix, length,
               static_cast<const Element*>(row.c_view().data), 1, matrix, length));
  };
  rows.type() == WEIR_COMPLEX64 ? multiply_as(cublasCdgmm, cuComplex{})
                                : multiply_as(cublasZdgmm, cuDoubleComplex{});
}

double Cuda::seconds_per_call(const Work& work, std::size_t calls) const {
  work(0); // keeps the device busy while the first timed call is enqueued
  check(cudaEventRecord(start_, stream_));
  for (std::size_t call = 1; call <= calls; ++call) {
    work(call);
  }
  check(cudaEventRecord(stop_, stream_));
  check(cudaEventSynchronize(stop_));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start_, stop_));
  return 1e-3 * milliseconds / static_cast<double>(calls);
}

std::vector<double> Cuda::race(const std::vector<Work>& contenders) const {
  constexpr double seconds_per_turn = 0.01;
  constexpr double most_calls = 1000;
  std::vector<std::size_t> calls;
  double slowest = 0;
  for (const Work& work : contenders) { // this is also the warm-up
    const double seconds = seconds_per_call(work, 1);
    calls.push_back(
        static_cast<std::size_t>(std::clamp(seconds_per_turn / seconds, 1.0, most_calls)));
    slowest = std::max(slowest, seconds);
  }
  const std::size_t rounds = slowest > 10 * seconds_per_turn ? 3 : 11;
  std::vector<std::vector<double>> times(contenders.size());
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      times[i].push_back(seconds_per_call(contenders[i], calls[i]));
    }
  }
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), [&](std::vector<double>& samples) {
    std::ranges::sort(samples);
    return samples[rounds / 2];
  });
  return medians;
}

} // namespace weir::bench
