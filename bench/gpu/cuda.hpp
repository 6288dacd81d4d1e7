// The peers and the clock, from NVIDIA's own libraries, all on one stream.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <weir/weir.hpp>

#include <functional>

namespace weir::bench {

/// Enqueues one call, given how many came before it in this turn.
using Work = std::function<void(std::size_t call)>;

class Cuda {
public:
  static constexpr std::size_t copied_bytes = std::size_t{512} << 20;

  Cuda();
  Cuda(const Cuda&) = delete;
  Cuda& operator=(const Cuda&) = delete;
  ~Cuda();

  /// "NVIDIA H100 80GB HBM3, cuBLAS 13.0.2, cuFFT 12.0.0"
  std::string description() const;
  cudaStream_t stream() const { return stream_; }

  /// Reads `copied_bytes` of random data, and writes as many.
  void copy() const;
  /// c = a @ b, in the arrays' own precision.
  void multiply(const Array& a, const Array& b, const Array& c) const;
  /// rows *= row, for complex arrays.
  void multiply_rows(const Array& row, const Array& rows) const;

  /// Seconds per call of each contender: the median of many rounds, in which they take turns.
  std::vector<double> race(const std::vector<Work>& contenders) const;

private:
  double seconds_per_call(const Work& work, std::size_t calls) const;

  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
  cublasHandle_t blas_ = nullptr;
  std::vector<Array> copied_; // from, to
};

} // namespace weir::bench
